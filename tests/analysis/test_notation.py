from goap.analysis.notation import format_symbols


def test_a_sentence_gets_the_signs_of_print_and_its_names_stay_as_they_were_written():
    written = "gives `a >= b` and At == 'x * y' and Energy >= 25"
    assert format_symbols(written) == "gives a >= b and At = 'x * y' and Energy ≥ 25"
