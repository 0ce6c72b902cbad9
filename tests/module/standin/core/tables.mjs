import { Document, ownership, text } from "./document.mjs";
import { NumberField } from "./fields.mjs";
import { ArrayField } from "./nested-fields.mjs";

export class TableResult extends Document {
  static metadata = { name: "TableResult", collection: "results" };

  static defineFields() {
    const numbers = { weight: new NumberField({ initial: 1 }), range: new ArrayField(new NumberField()) };
    return { type: text("text"), name: text(), description: text(), documentUuid: text(), ...numbers };
  }
}

export class RollTable extends Document {
  static metadata = { name: "RollTable", collection: "tables" };

  static defineFields() {
    return { name: text(), description: text(), formula: text(), ownership: ownership() };
  }

  getResultsForRoll(total) {
    return this.results.filter(({ range }) => total >= range[0] && total <= range[1]);
  }
}
