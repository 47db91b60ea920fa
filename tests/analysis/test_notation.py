from goap.analysis.notation import format_symbols


def test_operators_become_symbols_except_in_names_and_quotes():
    written = "gives `a >= b` and At == 'x * y' and Energy >= 25"
    assert format_symbols(written) == "gives a >= b and At = 'x * y' and Energy ≥ 25"
