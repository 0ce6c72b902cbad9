// `foundry.applications.elements`: the bases of dnd5e's custom elements, and the one of core's that its dialogs hold.

export class AdoptableHTMLElement extends HTMLElement {}

export class AbstractFormInputElement extends AdoptableHTMLElement {
  static formAssociated = true;

  _internals = this.attachInternals();
  _value;

  get name() {
    return this.getAttribute("name");
  }

  set name(name) {
    this.setAttribute("name", name);
  }

  get value() {
    return this._getValue();
  }

  set value(value) {
    this._setValue(value);
    this._refresh();
  }

  get disabled() {
    return this.hasAttribute("disabled");
  }

  set disabled(disabled) {
    this.toggleAttribute("disabled", disabled);
  }

  get editable() {
    return !this.disabled && !this.hasAttribute("readonly");
  }

  get form() {
    return this.closest("form");
  }

  connectedCallback() {
    this.replaceChildren(...this._buildElements());
    this._refresh();
    this._activateListeners();
  }

  _getValue() {
    return this._value;
  }

  _setValue(value) {
    this._value = value;
  }

  _buildElements() {
    return [];
  }

  _refresh() {}
  _activateListeners() {}
}

export class HTMLRangePickerElement extends AbstractFormInputElement {
  #slider = Object.assign(document.createElement("input"), { type: "range" });

  _getValue() {
    return Number(this._value ?? this.getAttribute("value"));
  }

  _buildElements() {
    for (const name of ["min", "max", "step"]) this.#slider.setAttribute(name, this.getAttribute(name));
    return [this.#slider];
  }

  _refresh() {
    this.#slider.value = String(this.value);
  }

  _activateListeners() {
    this.#slider.addEventListener("change", () => (this._value = this.#slider.value));
  }
}

customElements.define("range-picker", HTMLRangePickerElement);
