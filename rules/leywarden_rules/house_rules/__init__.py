"""A table's house rules: checked once, then resolved for a class, caster and spell."""

from leywarden_rules.house_rules.catalogue import RuleError
from leywarden_rules.house_rules.checking import check, schema
from leywarden_rules.house_rules.layers import DEFINITIONS, EVERY_SYSTEM, Document, HouseRules

__all__ = ["DEFINITIONS", "EVERY_SYSTEM", "Document", "HouseRules", "RuleError", "check", "schema"]
