from leywarden_rules.text import english, say


def test_a_plural_ending_follows_the_value_before_it():
    assert english(say("{a} shot(s) in {b} day(s)", a=1, b=21)) == "1 shot in 21 days"
    assert english(say("{a} shot(s)", a=0)) == "0 shots"


def test_a_users_text_is_never_a_template():
    assert english(say("{name} casts", name="{name} 1 wolf(s)")) == "{name} 1 wolf(s) casts"
