//! Text from a project is never markup. These screens are also the smallest, with the longest names.

use std::net::TcpListener;

use serde_json::json;

use crate::desktop::Desktop;
use crate::driver::{ESCAPE, Window};

const SCRIPT: &str = "<img class=planted src=x onerror=ran=1><script>ran=1</script>";

#[test]
fn html_in_a_name_a_readme_and_test_output_stays_text() {
    let outside = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", outside.local_addr().unwrap());
    let desktop = Desktop::start();
    let readme = format!(
        "# {SCRIPT}\n\n{SCRIPT}\n\n<iframe class=planted src={url}/frame></iframe>\n\n<style>@import '{url}/css';</style>\n\n\
         ![chart]({url}/image.png) [manual]({url}/manual) [trap](javascript:ran=1) [code](shop.py)\n\n{}\n",
        "unbroken".repeat(60)
    );
    desktop.home.write("shop/README.md", readme);
    desktop.home.write(
        "shop/shop.py",
        format!(
            "def banner():\n    return {SCRIPT:?}\n\n\nif __name__ == '__main__':\n    print(banner())\n"
        ),
    );
    desktop.home.write("shop/tests/test_shop.py", "from shop import banner\n\n\ndef test_banner():\n    print(banner())\n    raise ValueError(banner())\n");
    desktop.home.write(&format!("shop/docs/{}.txt", "a-very-long-name-".repeat(8)), SCRIPT);
    let name = format!("{SCRIPT} and then a name that goes on and on and on");
    desktop.tenon(&["import", "shop", "--name", &name]).exits(0);

    let window = Window::open(&desktop);
    desktop.resize("Tenon", 900, 600);
    let check = |selector: &str, screen: &str| {
        window.sees_in(selector, SCRIPT).audit(screen);
        let harm = window.script("return [typeof ran, document.querySelectorAll('.planted, iframe, #root script, #root style').length]");
        assert_eq!(harm, json!(["undefined", 0]), "on {screen}");
    };
    window.until("innerWidth === 900");
    check("nav", "small-compose");
    window.click("Library");
    check(".project-row", "small-library");
    window.control("k");
    check("[role=option]", "small-palette");
    window
        .keys(ESCAPE)
        .click_in(".about", "<img")
        .sees_in("h1", &name)
        .click("Check it")
        .sees_in(".verdict h2", "Failing");
    check(".all-tests .output", "small-verdict");
    window.tab("Files").click("test_shop.py");
    check(".code-note", "small-files");
    window.tab("Versions").click("shop.py");
    check(".cm-content", "small-versions");
    window.tab("Try it").click("Run");
    check("[aria-label=Console]", "small-try-it");
    window.tab("README");
    check(".markdown", "small-readme");

    assert_eq!(
        window.script(
            "return [...document.querySelectorAll('.markdown :is(a, img, button)')].map((e) => e.innerText)"
        ),
        json!(["manual", "code"])
    );
    window.click("manual");
    desktop.awaits("opened", &format!("xdg-open {url}/manual"));
    window.click("code").sees_in(".cm-content", "def banner");

    // Behind that stand the page's policy, and a shell that grants none of Tauri's own commands.
    let refused = window.script(&format!(
        "const outcome = (promise) => promise.then(() => 'allowed', () => 'refused');
        const image = Object.assign(new Image(), {{ src: '{url}/pixel' }});
        document.head.append(Object.assign(document.createElement('script'), {{ text: 'ran = 1' }}));
        const invoke = window.__TAURI_INTERNALS__.invoke;
        return Promise.all([fetch('{url}/fetch', {{ mode: 'no-cors' }}), image.decode(), invoke('plugin:app|version')].map(outcome))
            .then((outcomes) => [...outcomes, typeof ran]);"
    ));
    assert_eq!(refused, json!(["refused", "refused", "refused", "undefined"]));
    outside.set_nonblocking(true).unwrap();
    assert!(outside.accept().is_err(), "the window loaded something remote");
}
