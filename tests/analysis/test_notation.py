from goap.analysis.notation import signed


def test_a_sentence_gets_the_signs_of_print_and_its_names_stay_as_they_were_written():
    written = "gives `a >= b` and At == 'x * y' and Energy >= 25"
    assert signed(written) == "gives a >= b and At = 'x * y' and Energy ≥ 25"
