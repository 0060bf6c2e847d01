"""Verdicts, the collection and exports."""

import re

import pytest
from browsing import expect

from reid_sdk import Query


def said(gallery):
    return [({one.first, one.second}, one.same) for one in gallery.decisions()]


def test_confirmed_sightings_sharpen_the_search_and_are_stored(page, case):
    page.search("red shirt").get_by_label("One card for each person").uncheck()
    before = page.ids()
    page.button("Confirm: result 2").click()
    expect(page.locator(".chip.confirmed")).to_have_count(1)
    sharpened = page.ids()
    assert sharpened == [match.id for match in case.search("red shirt", like=before[1], top=30)] != before
    assert page.evaluate("document.activeElement.ariaPressed") == "true"
    page.button("Confirm: result 2").click()
    expect(page.locator(".chip.confirmed")).to_have_count(2)
    assert said(case) == [({before[1], sharpened[1]}, True)]
    page.button("Undo").click()
    expect(page.locator(".chip.confirmed")).to_have_count(1)
    assert said(case) == []
    page.keyboard.press("Control+z")
    expect(page.locator(".chip.confirmed")).to_have_count(0)
    assert page.ids() == before


def test_a_rejected_sighting_leaves_the_group_until_that_is_undone(page, case):
    page.search("plain red shirt, black pants").open_result()
    page.button("Confirm", "#detail").click()
    expect(page.button("Confirm", "#detail")).to_have_attribute("aria-pressed", "true")
    page.ready().locator("#group button", has_text="Car park").click()
    expect(page.locator("#question")).to_contain_text("same person as")
    page.button("Reject", "#detail").click()
    expect(page.locator("#group li")).to_have_count(3)
    assert [same for _, same in said(case)] == [False]
    page.reload()
    expect(page.button("Reject", "#detail")).to_have_attribute("aria-pressed", "true")
    page.button("Reject", "#detail").click()
    expect(page.locator("#group li")).to_have_count(4)
    assert said(case) == []


def test_verdicts_outlast_the_first_confirmed_sighting(page, case):
    page.search("plain red shirt, black pants").get_by_label("One card for each person").uncheck()
    for count in (1, 2):
        page.ready().locator(".card [name=confirm][aria-pressed=false]").first.click()
        expect(page.locator(".chip.confirmed")).to_have_count(count)
    page.ready().cards.nth(8).locator("[name=reject]").click()
    expect(page.locator(".chip.rejected")).to_have_count(1)
    page.button("Remove “Confirmed” 1").click()
    expect(page.locator(".chip.picture")).to_have_text(["Confirmed", "Rejected"])
    ((pair, same),) = said(case)
    assert page.address()["subject"][0] in pair and not same
    page.click("#show-collection")
    page.get_by_text("1 decision stored").click()
    page.button("Withdraw decision 1").click()
    expect(page.locator("#stored-summary")).to_contain_text("0 decisions")


def test_a_decision_that_cannot_be_is_refused_in_words(page, case):
    page.visit(page.url + "?camera=Car+park&before=2026-03-01T14:05:05")
    first, second = page.ids()
    page.button("Confirm: result 1").click()
    expect(page.locator(".chip.confirmed")).to_have_count(1)
    page.ready().locator(f"[data-id='{second}'] [name=confirm]").click()
    expect(page.locator("#error")).to_contain_text("in view at the same moment")
    assert (page.address()["subject"], said(case)) == ([first], [])


def test_the_csv_is_what_is_on_screen(page):
    page.search("red shirt")
    rejected = page.ids()[1]
    page.button("Reject: result 2").click()
    expect(page.locator(".chip.rejected")).to_have_count(1)
    expect(page.cards.nth(1).locator(".open")).to_be_focused()
    page.fill("#text", "typed, but never searched for")
    rows = page.rows_saved_by("#export-results")
    assert [row["id"] for row in rows] == page.ids() and rejected not in page.ids()
    assert [f"{float(row['score']):.2f}" for row in rows] == page.cards.locator(".score").all_text_contents()


def test_the_collection_outlasts_searches_and_is_exported_as_listed(page, case):
    chosen = []
    for text in ("yellow top", "red checkered top", "green top"):
        chosen.append(page.search(text).ids()[0])
        page.button("Collect: result 1").click()
    page.search("red checkered top").reload()
    page.ready().click("#show-collection")
    expect(page.locator("#collected li")).to_have_count(3)
    page.button("Remove sighting 3").click()
    expect(page.locator("#collected li")).to_have_count(2)
    listed = page.locator("#collected [data-key].plain:not(:empty)").evaluate_all("all => all.map(b => b.dataset.key)")
    assert listed == sorted(chosen, key=lambda one: case.person(one).first_seen or case.person(one).when)[:2]
    rows = page.rows_saved_by("#export-collection")
    assert [row["id"] for row in rows] == listed
    scores = [match.score for match in case.score(listed, Query("red checkered top"))]
    assert [float(row["score"]) for row in rows] == pytest.approx(scores)
    assert page.locator("#collected .score").all_text_contents() == [f"{score:.2f}" for score in scores]
    page.get_by_label("Title of the report").fill("Case <7>")
    report = page.saved_by("#export-report")
    assert "Case &lt;7&gt;" in report and "red checkered top" in report
    assert list(dict.fromkeys(re.findall("|".join(chosen), report))) == listed
