import { Document, ownership, text } from "./document.mjs";
import { SchemaField, TypeDataField } from "./nested-fields.mjs";

export class JournalEntryPage extends Document {
  static metadata = { name: "JournalEntryPage", collection: "pages" };

  static defineFields() {
    const system = new TypeDataField("JournalEntryPage");
    return { ...super.defineFields(), type: text(), system, text: new SchemaField({ content: text() }) };
  }
}

export class JournalEntry extends Document {
  static metadata = { name: "JournalEntry", collection: "journal" };

  static defineFields() {
    return { name: text(), ownership: ownership() };
  }
}
