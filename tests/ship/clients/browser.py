"""Makes, downloads and imports a project in Chromium. Arguments: the address that `tenon serve` printed, a prompt."""

import shutil
import sys
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

LINK, PROMPT = sys.argv[1:]
ADDRESS = LINK.split("#")[0]
PATIENCE = 120_000
expect.set_options(timeout=PATIENCE)

with sync_playwright() as playwright:
    chromium = shutil.which("chromium") or sys.exit("chromium is not on PATH; run scripts/test")
    browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"], timeout=PATIENCE)
    page = browser.new_page()
    page.set_default_timeout(PATIENCE)
    # Playwright starts to catch file dialogs some time after the first listener comes, and a key press is quicker.
    page.on("filechooser", lambda _: None)

    page.goto(ADDRESS)
    expect(page.get_by_text("The token is missing or wrong.").first).to_be_visible()

    # Only the fragment differs, so it is the page that must notice.
    page.goto(LINK)
    expect(page).to_have_url(ADDRESS)
    expect(page.get_by_text("None yet")).to_be_visible()
    faults = []
    page.on("pageerror", lambda error: faults.append(error.message))
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("request", lambda request: request.url.startswith(ADDRESS) or faults.append(request.url))
    page.reload()

    Path("notes.md").write_bytes("Keep it short.\r\n".encode("utf-16"))
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Attach files").click()
    chooser.value.set_files("notes.md")
    expect(page.locator(".attachments")).to_contain_text("notes.md")
    page.get_by_label("What shall we build?").fill(PROMPT)
    with page.expect_request("**/api/start_run") as started:
        page.get_by_role("button", name="Generate").click()
    assert started.value.post_data_json["attachments"] == [{"name": "notes.md", "text": "Keep it short.\n"}]
    expect(page.locator(".verdict h2")).to_contain_text("Validated")

    fixtures = Path(__file__).parents[3] / "crates/engine/fixtures"
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Attach files").click()
    chooser.value.set_files([fixtures / "paper.pdf", fixtures / "mock-up.png"])
    expect(page.locator(".refine .attachments")).to_contain_text("mock-up.png")
    page.get_by_label("Describe a change").fill("Follow the paper.")
    with page.expect_request("**/api/start_run") as refined:
        page.get_by_role("button", name="Refine", exact=True).click()
    paper, mock_up = refined.value.post_data_json["attachments"]
    assert "[Page 2 of 2]" in paper["text"] and mock_up["base64"].startswith("iVBOR")
    # No model is set up. The files wait for another try, and the browser logs the refusal.
    expect(page.get_by_role("button", name="Add a model")).to_be_visible()
    expect(page.locator(".refine .attachments")).to_contain_text("paper.pdf")
    faults[:] = [fault for fault in faults if "503" not in fault]

    page.get_by_role("tab", name="Files").click()
    page.get_by_text("graph.py").first.click()
    expect(page.locator(".cm-content")).to_contain_text("StateGraph")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download ZIP").click()
    assert download.value.suggested_filename.endswith(".zip")
    download.value.save_as("downloaded.zip")

    with page.expect_file_chooser() as chooser:
        page.keyboard.press("Control+Shift+O")
    chooser.value.set_files("downloaded.zip")
    expect(page.locator(".toast", has_text="Imported")).to_be_visible()
    assert not faults, faults
