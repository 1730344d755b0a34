"""The main paths once more. Playwright drives only its own build of Firefox, so Mozilla's client drives this one."""

import os
import shutil
import subprocess

import pytest


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    path = shutil.which("firefox-esr") or shutil.which("firefox")
    if path is None:
        (pytest.fail if os.environ.get("MESHHUB_REQUIRE_BROWSER") == "1" else pytest.skip)(
            "there is no Firefox on PATH"
        )
    from marionette_driver import Wait
    from marionette_driver.marionette import Marionette

    profile = tmp_path_factory.mktemp("firefox")
    (profile / "user.js").write_text('user_pref("marionette.port", 0);\n')  # it takes a free one, and writes it down
    command = [path, "--headless", "--marionette", "--no-remote", "--profile", profile]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            noted = profile / "MarionetteActivePort"
            port = Wait(None, timeout=60, interval=0.1).until(lambda _: noted.exists() and noted.read_text())
            driver = Marionette("127.0.0.1", port=int(port))
            driver.start_session()
            driver.set_window_rect(width=1280, height=900)
            yield driver
            driver.delete_session()
        finally:
            process.terminate()


def seen(firefox, selector, expected):
    """Waits until the visible elements have these words."""
    from marionette_driver import Wait

    script = """return [...document.querySelectorAll(arguments[0])]
        .filter((each) => each.checkVisibility()).map((each) => each.innerText)"""
    return Wait(firefox, timeout=10).until(lambda _: firefox.execute_script(script, [selector]) == expected)


def click(firefox, selector):
    firefox.find_element("css selector", selector).click()


def test_from_a_symptom_to_the_failing_step_and_back(firefox, demo_file):
    firefox.navigate(demo_file)
    click(firefox, "#attention .effects [href^='#cause.shipping']")
    click(firefox, "tr.target [href^='#tree']")
    assert seen(firefox, ".cause strong", ["began here: model.unavailable"])
    bar = "return document.querySelector('.tree[open] .cause rect').getBoundingClientRect().height"
    assert firefox.execute_script(bar) >= 10  # which only the stylesheet gives it
    firefox.go_back()
    assert seen(firefox, "h1", ["Root causes"])


@pytest.mark.long
def test_a_filter_and_a_focus_outlast_a_reload(firefox, demo_file):
    firefox.navigate(f"{demo_file}#contracts")
    firefox.find_element("css selector", "#contracts input").send_keys("broken")
    firefox.refresh()
    assert seen(firefox, "[data-name=contracts] tbody th", ["support-desk → billing", "wholesale → catalog"])
    click(firefox, "tr.broken [href='#app.wholesale']")
    assert seen(firefox, "h1", ["wholesale"])
    click(firefox, ".shown .aside")
    firefox.refresh()
    assert seen(firefox, ".focused .node > span > :first-child", ["wholesale", "catalog", "orders"])
