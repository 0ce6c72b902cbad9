"""A table's house rules: checked once, then resolved for a class, caster and spell."""

from leywarden_rules.house_rules.checking import check, schema, system_id
from leywarden_rules.house_rules.layers import EVERY_SYSTEM, Document, HouseRules, RuleError

__all__ = ["EVERY_SYSTEM", "Document", "HouseRules", "RuleError", "check", "schema", "system_id"]
