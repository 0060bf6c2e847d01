"""Back, reload, and links from other sites."""

import html

from browsing import expect


def test_back_forward_and_reload(page):
    page.search("green top").search("red shirt").get_by_role("checkbox", name="Hall").check()
    results = page.ids()
    page.open_result(1)
    page.reload()
    expect(page.locator("#detail-title")).to_contain_text("Result 2")
    expect(page.locator("#facts")).to_contain_text(results[1])
    page.go_back()
    expect(page.locator("#detail")).to_be_hidden()
    assert page.ids() == results
    page.go_back()
    expect(page.get_by_role("checkbox", name="Hall")).not_to_be_checked()
    page.go_back()
    expect(page.locator("#text")).to_have_value("green top")
    expect(page.locator("#clauses li")).to_have_text(["green upper clothes"])
    page.go_forward()
    expect(page.locator("#clauses li")).to_have_text(["red upper clothes"])


def test_photos_outlast_a_reload_but_never_enter_the_address(page, red):
    page.search("red shirt").set_input_files("#file", red)
    expect(page.locator(".chip.photo")).to_have_count(1)
    results = page.ids()
    assert page.address() == {"q": ["red shirt"], "photos": ["1"]}
    page.reload()
    expect(page.locator(".chip.photo")).to_have_count(1)
    assert page.ids() == results
    other_tab = page.context.new_page()
    other_tab.goto(page.url)
    expect(other_tab.locator("#notes")).to_contain_text("Links never carry photos")


def test_a_link_opens_a_result_far_down_the_list(new_page, serve, gallery):
    match = gallery.search("red shirt", top=40)[-1]
    page = new_page(f"{serve(gallery).link}?q=red+shirt&ungrouped=true&open={match.id}&rank=40")
    expect(page.locator("#detail-title")).to_contain_text("Result 40")
    page.keyboard.press("Escape")
    expect(page.cards.nth(39).locator(".open")).to_be_focused()
    assert page.focus_is_in_view()


def test_links_work_when_clicked_on_another_site(page, new_page, serve, printed_link):
    from starlette.responses import HTMLResponse

    page.search("red shirt").get_by_role("checkbox", name="Hall").check()
    page.ready().open_result(1)
    shared, opened = page.url, page.ids()[1]
    assert "token" not in shared
    links = HTMLResponse(f'<a href="{printed_link}">printed</a> <a href="{html.escape(shared)}">shared</a>')
    other_site = f"http://localhost:{serve(links).port}/"

    def click(visitor, link):
        visitor.goto(other_site)
        visitor.get_by_role("link", name=link).click()

    colleague = new_page()
    click(colleague, "printed")
    expect(colleague.locator("#show-coverage")).to_have_text("39 sightings")
    assert colleague.address() == {}
    click(colleague, "shared")
    expect(colleague.locator("#facts")).to_contain_text(opened)

    stranger = new_page()
    click(stranger, "shared")
    for token, answer in (("a-wrong-guess", "That token is wrong"), (printed_link.partition("=")[2], opened)):
        stranger.get_by_label("Token").fill(token)
        stranger.keyboard.press("Enter")
        expect(stranger.locator("body")).to_contain_text(answer)
    assert stranger.address() == page.address()
