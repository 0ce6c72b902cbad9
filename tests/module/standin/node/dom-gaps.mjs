// What browsers have, dnd5e's elements use, and happy-dom lacks or gets wrong.
import { Element, HTMLElement, HTMLSelectElement, PropertySymbol } from "happy-dom";

HTMLElement.prototype.attachInternals = () => ({ setFormValue() {} });

for (const name of ["Checked", "Label", "Pressed"]) {
  const attribute = `aria-${name.toLowerCase()}`;
  Object.defineProperty(Element.prototype, `aria${name}`, {
    get() {
      return this.getAttribute(attribute);
    },
    set(value) {
      this.setAttribute(attribute, String(value));
    },
  });
}

// Parsing a select, happy-dom takes the second option whichever later one is marked as selected.
const updateSelectedness = HTMLSelectElement.prototype[PropertySymbol.updateSelectedness];
HTMLSelectElement.prototype[PropertySymbol.updateSelectedness] = function (chosen) {
  const marked = () => [...this.querySelectorAll("option")].findLast(({ selected }) => selected);
  updateSelectedness.call(this, chosen ?? (this.multiple ? undefined : marked()));
};

const innerText = Object.getOwnPropertyDescriptor(HTMLElement.prototype, "innerText");
Object.defineProperty(HTMLElement.prototype, "innerText", {
  ...innerText,
  set(value) {
    innerText.set.call(this, String(value ?? ""));
  },
});
