"""One badge for each rating, on pages that real React hydrates and redraws."""

from dataclasses import asdict
from pathlib import Path

import pytest

from .mock_site import BOOKS, LISTS, badges, document, figures, seen, settle, shelf

FIRST = {"book": {"average": 4.5, "count": 1200}}
SECOND = {"book": {"average": 3.25, "count": 8}}


@pytest.fixture(scope="session")
def react(node_tool):
    source = Path(__file__).with_name("react_app.jsx").read_text(encoding="utf-8")
    options = ["--bundle", "--minify", "--loader=jsx", "--jsx=automatic"]
    return f"<script>{node_tool('esbuild', *options, stdin=source)}</script>"


@pytest.fixture
def serve(react, page, show):
    """Open a book page as a server would send it, not yet hydrated."""

    def serve(props):
        show("/", document(react))
        html = page.evaluate("props => serverHtml(props)", props)
        show("/book/show/1", document(f'<div id="__next">{html}</div>{react}'))

    return serve


def hydrate(page, props):
    page.evaluate("props => void hydrate(props)", props)
    page.wait_for_function("'update' in window")
    settle(page)


def update(page, change):
    page.evaluate("change => update(change)", change)
    settle(page)
    settle(page)  # React draws in a task of its own


def test_badges_survive_hydration_that_replaces_the_nodes(page, serve):
    serve(FIRST)
    old = page.query_selector(".RatingStatistics")
    assert figures(page) == 2 * [(1, 4.5, 1200)]
    hydrate(page, FIRST)
    assert not old.evaluate("node => node.isConnected")
    assert figures(page) == 2 * [(1, 4.5, 1200)]
    update(page, {"generation": 1})
    assert figures(page) == 2 * [(1, 4.5, 1200)]


def test_hydration_before_load_is_not_disturbed(react, page, show):
    # A slow image holds back the load event, as a real page's do.
    show("/book/show/1", document(react))
    html = page.evaluate("props => serverHtml(props)", FIRST)
    waiting = []
    page.route("**/cover.png", lambda route: waiting.append(route))
    soon = f"<script>addEventListener('DOMContentLoaded', () => hydrate({FIRST}))</script>"
    body = document(f'<div id="__next">{html}</div><img src="/cover.png">{react}{soon}')
    page.route("**/book/show/1", lambda route: route.fulfill(body=body, content_type="text/html"))
    page.reload(wait_until="domcontentloaded")
    page.wait_for_function("'update' in window")
    page.wait_for_selector(".truestars")  # though the page never finishes loading
    assert figures(page) == 2 * [(1, 4.5, 1200)]
    assert page.evaluate("recovered") == []
    waiting.pop().abort()


def test_an_empty_shell_and_late_cards_get_badges(page, serve):
    serve({})
    hydrate(page, {})
    assert figures(page) == []
    update(page, FIRST)
    counts = {"8,283": 8283, "14.5k": 14500, "1.1k": 1100, "1m": 10**6, "7": 7}
    cards = [{"id": 10 + i, "average": "4.10", "shown": text} for i, text in enumerate(counts)]
    update(page, {"cards": cards})
    on_cards = [(10 + i, 4.1, count) for i, count in enumerate(counts.values())]
    assert figures(page) == [(1, 4.5, 1200), *on_cards, (1, 4.5, 1200)]
    page.hover(".truestars[data-count='14500']")
    assert "rounded" in page.inner_text("[role=tooltip]")


def test_client_side_navigation_moves_to_the_new_book(page, serve, model):
    serve(FIRST)
    hydrate(page, FIRST)
    page.evaluate("history.pushState(null, '', '/book/show/2')")
    update(page, SECOND)
    assert figures(page) == 2 * [(2, 3.25, 8)]
    assert float(badges(page)[0]["score"]) == pytest.approx(model.rate(3.25, 8).score, abs=0.001)

    # Another edition has the same figures, so only the address changes.
    page.evaluate("history.pushState(null, '', '/book/show/3')")
    settle(page)
    assert figures(page) == 2 * [(3, 3.25, 8)]

    page.evaluate("history.pushState(null, '', '/about')")
    update(page, {"book": None})
    assert figures(page) == []


def test_reacts_controls_work_after_a_sort_across_its_lists(react, page, show):
    lists = '<div><div id="a" data-react-class></div><div id="b" data-react-class></div></div>'
    show("/series/1", document(lists + react))
    books = [asdict(book) for book in BOOKS if book.id in (2, 3, 4, 6)]
    page.evaluate(
        "all => (renderSeries('a', all.slice(0, 2)), renderSeries('b', all.slice(2)))", books
    )
    page.wait_for_selector("#drop-6")
    page.select_option(".truestars-toolbar select", "score")
    assert seen(page) == [4, 6, 2, 3]
    page.click("#drop-4")
    page.click("#drop-3")
    settle(page)
    assert seen(page) == [6, 2]
    page.select_option(".truestars-toolbar select", "site")
    assert seen(page) == [2, 6]


@pytest.mark.parametrize(
    "change",
    [
        "booksBody.innerHTML += ''",
        "document.body.innerHTML += ''",
        "document.querySelectorAll('.truestars, .truestars-toolbar').forEach((e) => e.remove())",
    ],
)
def test_copied_or_removed_badges_are_put_right(change, page, show):
    show("/review/list/1", shelf(BOOKS))
    page.evaluate(change)
    settle(page)
    assert seen(page) == [book.id for book in BOOKS]
    assert page.locator(".truestars-toolbar").count() == 1
    page.hover(".truestars >> nth=0")
    assert page.is_visible("[role=tooltip]")


@pytest.mark.parametrize("address", LISTS)
def test_the_script_does_not_answer_its_own_changes(address, page, show):
    show(address, LISTS[address](BOOKS))
    page.evaluate(
        """() => {
            window.frame = requestAnimationFrame.bind(window);
            window.asked = 0;
            window.requestAnimationFrame = (callback) => (asked++, frame(callback));
            const sort = document.querySelector('.truestars-toolbar select');
            sort.value = 'score';
            sort.dispatchEvent(new Event('change'));
        }"""
    )
    frames = "async () => { for (let i = 0; i < 5; i++) await new Promise(frame); return asked }"
    assert page.evaluate(frames) == 0
    page.evaluate("document.body.append('an advert')")
    assert page.evaluate(frames) == 1
