"""From the text of a GM's files to a preview."""

from collections.abc import Collection, Sequence

from leywarden_rules.table_import import roll_tables, rows
from leywarden_rules.table_preview import TableLayout, TablePreview

_AS_SUGGESTED = TableLayout()


def read(texts: Sequence[str], layout: TableLayout = _AS_SUGGESTED, effects: Collection[str] = ()) -> TablePreview:
    """Several texts are a RollTable and those that it leads to. `effects` are those that a row may name."""
    if len(texts) > 1 or roll_tables.JSON_START.search(texts[0]):
        return roll_tables.preview(texts, layout)
    return rows.preview(texts[0], layout, effects)
