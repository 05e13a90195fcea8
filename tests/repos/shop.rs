//! A committed Python project with strong tests, for a test to change.

use crate::repo::Repo;

pub const CODE: &str = "shop/prices.py";
pub const TESTS: &str = "tests/test_prices.py";

pub const SHIPPING_TEST: &str =
    "def test_shipping():\n    assert shipping(49) == 5\n    assert shipping(50) == 0\n";
pub const DISCOUNT: &str =
    "\n\ndef discount(count):\n    if count >= 10:\n        return count * 2\n    return 0\n";
pub const DISCOUNT_TEST: &str = "from shop.prices import discount\n\n\ndef test_discount():\n    assert discount(9) == 0\n    assert discount(10) == 20\n";

pub fn shop() -> Repo {
    let code = "def shipping(total):\n    if total >= 50:\n        return 0\n    return 5\n\n\ndef tax(net):\n    return net * 2 + 1\n";
    let tests = format!(
        "from shop.prices import shipping, tax\n\n\n{SHIPPING_TEST}\n\ndef test_tax():\n    assert tax(4) == 9\n"
    );
    Repo::of(&[(CODE, code), ("shop/__init__.py", ""), (TESTS, &tests), ("README.md", "# Shop\n")])
        .committed()
}

impl Repo {
    pub fn appending(self, path: &str, more: &str) -> Self {
        let text = self.home.read(&format!("repo/{path}"));
        self.with(&[(path, &(text + more))])
    }
}
