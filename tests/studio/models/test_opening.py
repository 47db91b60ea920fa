"""Opening and copying domains."""

import threading

import goap
from studio.models import source
from studio.models.opening import open_source
from studio.models.save_as import save_as


def test_a_long_load_shows_its_progress_and_stops_when_it_is_cancelled(user, monkeypatch):
    user.open("woodcutter")
    has_stopped = threading.Event()

    def endless(*_, progress, **__):
        try:
            while not has_stopped.wait(0.005):
                progress("grounding: 4,096 actions")
        finally:
            has_stopped.set()

    monkeypatch.setattr(source, "load_any", endless)
    open_source(user.session, source.DomainSource.of("soldier"))
    user.wait(lambda: user.status() == "Opening: grounding: 4,096 actions…")
    user.press("Cancel")
    user.wait(has_stopped.is_set)
    assert (user.session.domain.name, user.session.notifier.error) == ("woodcutter", "")
    assert "Cancel" not in user.buttons()


def test_a_copy_takes_its_included_files_along_but_replaces_none(user, domain_file, tmp_path):
    for folder in ("parts", "free", "taken/parts"):
        (tmp_path / folder).mkdir(parents=True)
    domain_file("facts: {Awake: true}", "parts/needs.yaml")
    other = domain_file("facts: {Asleep: true}", "taken/parts/needs.yaml")
    user.open(domain_file("include: parts/needs.yaml"))

    save_as(user.session.notifier, user.session.document.editor, tmp_path / "taken" / "copy.yaml")
    user.settle()
    assert "needs.yaml" in user.session.notifier.error
    assert (other.read_text(), [*tmp_path.glob("taken/*.yaml")]) == ("facts: {Asleep: true}", [])

    save_as(user.session.notifier, user.session.document.editor, tmp_path / "free" / "copy.yaml")
    user.settle()
    assert [*goap.load(tmp_path / "free" / "copy.yaml").facts] == ["Awake"]


def test_a_sample_that_includes_another_opens_and_is_copied_whole(user, tmp_path):
    user.open("forester")
    save_as(user.session.notifier, user.session.document.editor, tmp_path / "mine.yaml")
    user.settle()
    assert goap.load(tmp_path / "mine.yaml").actions == goap.sample("forester").actions
