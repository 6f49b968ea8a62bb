import pytest

from kiosk.consent import bars, is_clear_no, is_clear_yes, is_understood

YES = [
    *("yes", "Y", "TRUE", "1", "Ja", "Sí", "VERDADERO", "✓", "Opted in", "Consent given", "Signed."),
    *("signed 2026-03-02", "Yes, signed on 2 Mar 2026", "yes (02/03/2026)", "1.3.2026", "2026-03-02T09:00Z"),
]
NO = [
    *("No", "n", "0", "FALSO", "Nee", "Não", "Opted out", "opt-out", "Consent withdrawn", "withdrawn 1 May"),
    *("No - prefers a badge", "no 2026-03-02", "Not given", "not yet signed", "pending", "Widerrufen"),
]
DOUBTFUL = [
    *("#N/A", "#NV", "n/a", "?", "TBC", "no objection", "signed 2026-03-02, withdrawn 2026-05-01"),
    *("Did not agree", "doesn’t consent", "asked, said no", "yes/no", "Yes but not for the lab"),
]
OWN_WORDS = [
    *("signed\nform 7", "form no. 7", "Nov 2025 form", "Norma saw her sign", "x", "on", "to be signed"),
    *("signed 2999-01-01", "1899-12-30", "01/01/1970", "46083", "yes until 2026-03-02"),
]


@pytest.mark.parametrize(
    ("record", "reading"),
    [
        *((record, (True, False, False)) for record in YES),
        *((record, (False, True, True)) for record in NO),
        *((record, (False, False, True)) for record in DOUBTFUL),
        *((record, (False, False, False)) for record in OWN_WORDS),
    ],
)
def test_how_a_record_is_read(record, reading):
    assert (is_clear_yes(record), is_clear_no(record), bars(record)) == reading


def test_a_record_with_no_known_word_is_not_understood():
    known = [*YES, *NO, *DOUBTFUL, "", "HR-2026/17", "on paper", "Nov 2025 form", "yes, souhlasím"]
    unknown = ["Avböjt", "nesouhlasím", "ปฏิเสธ 2026-03-02", "2026年拒绝", "отказ", "sin consentimiento"]
    assert [record for record in known + unknown if not is_understood(record)] == unknown
