"""Magic systems written as data. `format` is what a GM writes, and `building` makes a `System` of it."""
