"""The keyboard, narrow screens, and axe-core."""

import pytest
from browsing import expect

SCREENS = {"desktop": {"width": 1280, "height": 800}, "phone": {"width": 360, "height": 640}}


@pytest.mark.parametrize("screen", SCREENS)
def test_a_case_by_keyboard_alone(page, screen):
    def press(*keys):
        for key in keys:
            page.keyboard.press(key)

    page.set_viewport_size(SCREENS[screen])
    page.keyboard.type("white checkere")
    expect(page.get_by_role("option", name="checkered")).to_be_visible()
    press("ArrowDown", "Enter", *"top", "Enter")
    expect(page.locator("#clauses li")).to_have_text(["white checkered upper clothes"])
    page.tab_to(".open")
    press("ArrowDown", "ArrowRight", "End")
    assert page.focus_is_in_view()
    press("Home", "Enter")
    expect(page.locator("#reasons")).to_contain_text("checkered")
    for control in ("[name=collect]", "#follow"):
        page.tab_to(control)
        press("Enter")
    expect(page.locator(".mark").first).to_be_visible()
    page.tab_to(".mark")
    press("Enter")
    expect(page.locator("video")).to_be_attached()
    assert page.focus_is_in_view()
    press("ArrowRight")
    expect(page.locator("#facts")).to_contain_text(page.ids()[1])
    press("ArrowRight")
    expect(page.locator("#detail-title")).to_contain_text("Result 3")
    press("Escape")
    expect(page.cards.nth(2).locator(".open")).to_be_focused()
    assert page.focus_is_in_view()
    page.tab_to("#show-collection", "Shift+Tab")
    press("Enter")
    expect(page.locator("#collected li")).to_have_count(1)
    page.tab_to("#export-report")
    with page.expect_download():
        press("Enter")
    press("Escape")
    expect(page.locator("#show-collection")).to_be_focused()


@pytest.mark.parametrize("screen", SCREENS)
def test_suggestions_cover_no_control(page, screen):
    page.set_viewport_size(SCREENS[screen])
    page.search("red shirt").keyboard.type(", b")
    expect(page.get_by_role("option", name="bag", exact=True)).to_be_in_viewport(ratio=1)
    assert page.evaluate("""() => {
        const list = document.getElementById("suggestions").getBoundingClientRect();
        return [...document.querySelectorAll("button, input, select, summary")].filter(control => {
            const box = control.getBoundingClientRect();
            return box.left < list.right && box.right > list.left && box.top < list.bottom && box.bottom > list.top;
        }).length;
    }""") == 0  # fmt: skip


@pytest.mark.parametrize(("screen", "scheme"), [("desktop", "light"), ("phone", "dark")])
def test_axe_finds_nothing_in_any_view_and_all_of_it_fits(new_page, printed_link, screen, scheme):
    page, faults = new_page(printed_link, viewport=SCREENS[screen], color_scheme=scheme), {}

    def check(view, selector):
        expect(page.ready().locator(selector).first).to_be_visible()
        if found := page.faults():
            faults[view] = found

    page.locator("#filters").evaluate("filters => filters.open = true")
    page.keyboard.type("re")
    check("welcome", "#suggestions")
    page.search("a tall man").add_photo(b"junk")
    check("errors", "#error p")
    page.search("a tall man in a red jaket")
    for action in ("Collect: result 1", "Reject: result 4", "Confirm: result 1"):
        page.button(action).click()
    check("results", ".chip.confirmed")
    page.open_result()
    page.get_by_text("Weights and channels").click()
    check("why", "#terms")
    page.click("#follow")
    check("timeline", ".mark")
    page.click("#pick-in-frame")
    check("picker", "#boxes button")
    page.keyboard.press("Escape")
    page.button("Close", "#detail").click()
    page.click("#show-collection")
    check("collection", "#collected li")
    page.keyboard.press("Escape")
    page.click("#show-coverage")
    check("coverage", "#coverage table")
    assert faults == {}
