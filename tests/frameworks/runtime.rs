//! The plain modules that rendered projects share, tested as they are under templates/.

use tenon_tests::{Home, repository, run};

#[test]
fn the_shared_modules_pass_their_tests() {
    let home = Home::new();
    let mut pytest = home.program("uv");
    pytest.args(["run", "--quiet", "--no-project", "--with=pytest>=9,<10", "--with=jsonschema>=4.23,<5"]);
    pytest.args(["pytest", "-q", "-p", "no:cacheprovider"]).env("PYTHONDONTWRITEBYTECODE", "1");
    run(pytest.current_dir(repository().join("tests/frameworks/runtime"))).exits(0).says(" passed");
}
