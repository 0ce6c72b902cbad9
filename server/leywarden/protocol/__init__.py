"""The websocket messages, defined once. The JSON Schema and the module's types are generated from these."""

VERSION = 1
