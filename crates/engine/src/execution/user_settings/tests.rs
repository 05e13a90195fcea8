use url::Url;

use super::*;
use crate::execution::relay::basic;

const SECRET: &str = "s3cret-word";

/// Each entry is a file, or with `$` before its name, a variable. `PW` stands for the password.
fn texts(entries: &[(&str, &str)]) -> Texts {
    let mut texts = Texts::default();
    for (name, text) in entries {
        let text = text.replace("PW", SECRET);
        match name.strip_prefix('$') {
            Some(name) => texts.variables.insert(name.into(), text),
            None => texts.files.insert((*name).into(), text),
        };
    }
    texts
}

fn cleaned(texts: &Texts) -> String {
    format!("{:?}", texts.edit(&mut |setting| without_secrets(setting, None)).unwrap())
}

fn header_for(texts: &Texts, url: &str) -> Option<String> {
    let (routes, _) = texts.credentials().unwrap().pair();
    Some(routes.login(&Url::parse(url).unwrap())?.header.clone()?.1)
}

#[test]
fn each_form_of_password_is_taken_out_and_paired_with_its_mirror() {
    let (usual, bearer) = (basic("me", SECRET), format!("Bearer {SECRET}"));
    let (odd, lone) = (basic("me", &format!("a/{SECRET}@#,b")), basic(SECRET, ""));
    let mirror = "<mirrors><mirror><id>corp</id><url>https://m.test/repo</url></mirror></mirrors>";
    let maven = |account: &str| {
        format!("<settings><servers><server><id>corp</id>{account}</server></servers>{mirror}</settings>")
    };
    let source =
        r#"<packageSources><add key="My Feed" value="https://m.test/repo/index.json" /></packageSources>"#;
    let nuget = |account: &str| format!("<configuration>{source}{account}</configuration>");
    let uv = "[[index]]\nname = 'corp-pypi'\nurl = 'https://m.test/repo/simple'";
    let cases: &[(&[(&str, &str)], &str)] = &[
        (
            &[(
                "pip.conf",
                "[global]\n# index-url = https://old:PW@x.test\nindex-url: https://me:PW@m.test/repo/simple",
            )],
            &usual,
        ),
        (
            &[(
                "pip.conf",
                "[global]\nextra-index-url =\n  https://x.test/a\n  https://me:PW@m.test/repo/simple/",
            )],
            &usual,
        ),
        (&[("$PIP_INDEX_URL", "https://me:a/PW@#,b@m.test/repo/simple")], &odd),
        (&[("$PIP_EXTRA_INDEX_URL", "https://x.test/@a https://PW@m.test/repo")], &lone),
        (
            &[
                ("uv.toml", uv),
                ("$UV_INDEX_CORP_PYPI_USERNAME", "me"),
                ("$UV_INDEX_CORP_PYPI_PASSWORD", "PW"),
            ],
            &usual,
        ),
        (
            &[
                ("$UV_INDEX", "a=https://m.test/repo"),
                ("$UV_INDEX_A_USERNAME", "me"),
                ("$UV_INDEX_A_PASSWORD", "PW"),
            ],
            &usual,
        ),
        (
            &[(
                ".npmrc",
                "@token:registry=https://m.test/repo/\n  //m.test/repo/:_authToken=\"PW\" ; old: PW",
            )],
            &bearer,
        ),
        (
            &[(
                ".npmrc",
                "registry=https://m.test/repo/\n//m.test/:username=me\n//m.test/:_password=czNjcmV0LXdvcmQ=",
            )],
            &usual,
        ),
        (
            &[
                ("$npm_config_registry", "https://m.test/repo"),
                ("$NPM_CONFIG__AUTHTOKEN", "PW"),
                ("$NPM_TOKEN", "PW"),
            ],
            &bearer,
        ),
        (&[("$GOPROXY", "https://x.test|https://me:PW@m.test/repo,direct")], &usual),
        (
            &[(
                "config.toml",
                "[registries.corp]\nindex = 'sparse+https://m.test/repo/index/'\ntoken = 'PW' # PW",
            )],
            SECRET,
        ),
        (
            &[
                ("$CARGO_REGISTRIES_A_INDEX", "sparse+https://m.test/repo/"),
                ("$CARGO_REGISTRIES_A_TOKEN", "PW"),
            ],
            SECRET,
        ),
        (
            &[(
                "settings.xml",
                &maven("<username>me</username><!-- PW --><password><![CDATA[PW]]></password>"),
            )],
            &usual,
        ),
        (
            &[(
                "settings.xml",
                &maven("<httpHeaders><property><name>X-Key</name><value>PW</value></property></httpHeaders>"),
            )],
            SECRET,
        ),
        (
            &[
                ("NuGet.Config", &nuget("")),
                ("$NuGetPackageSourceCredentials_My Feed", "Username=me;Password=PW"),
            ],
            &usual,
        ),
        (
            &[(
                "NuGet.Config",
                &nuget(
                    r#"<packageSourceCredentials><My_x0020_Feed><add key="Username" value="me" />
                <add key="ClearTextPassword" value="PW" /></My_x0020_Feed></packageSourceCredentials>"#,
                ),
            )],
            &usual,
        ),
    ];
    for (entries, header) in cases {
        let texts = texts(entries);
        let clean = cleaned(&texts);
        assert!(
            !clean.contains(SECRET) && !clean.contains("czNj") && clean.contains("https://m.test/repo"),
            "{clean}"
        );
        assert_eq!(header_for(&texts, "https://m.test/repo/thing").as_deref(), Some(*header), "{clean}");
        assert_eq!(header_for(&texts, "https://x.test/repo/thing"), None, "{clean}");
    }
}

#[test]
fn a_password_that_is_for_no_mirror_is_taken_out_too() {
    let proxy = "<proxy><host>kept.test</host><username>me</username><password>PW</password></proxy>";
    for entry in [
        ("$https_proxy", "me:PW@kept.test:3128"),
        ("$ALL_PROXY", "socks5://me:PW@kept.test:1080"),
        ("$MAVEN_OPTS", "-Dhttps.proxyPassword='a PW' -Dhttps.proxyHost=kept.test \"-Drepo.token=b PW\""),
        ("settings.xml", &format!("<settings><proxies>{proxy}</proxies></settings>")),
        (
            "settings.xml",
            "<settings><properties><gpg.passphrase>PW</gpg.passphrase><a>kept.test</a></properties></settings>",
        ),
        (
            "NuGet.Config",
            r#"<c><apikeys><add key="a" value="PW" /></apikeys><add key="http_proxy" value="http://me:PW@kept.test" /></c>"#,
        ),
        (
            "config.toml",
            "[registry]\ntoken = 'PW'\n[env]\nAPI_KEY = 'PW'\n[http]\nproxy = 'me:PW@kept.test:80'",
        ),
    ] {
        let clean = cleaned(&texts(&[entry]));
        assert!(!clean.contains(SECRET) && clean.contains("kept.test"), "{clean}");
    }
}

#[test]
fn a_password_is_for_packages_only() {
    let texts = texts(&[("$PIP_INDEX_URL", "https://me:PW@m.test/pypi/simple")]);
    for (url, signed) in [
        ("https://m.test/pypi/simple/six/", true),
        ("https://m.test/files/six-1.whl", true),
        ("https://m.test/api/security/password", false),
        ("https://m.test/pypi/..%2Fapi/security/password", false),
        ("https://m.test/pypi/..;/api/security/password", false),
        ("https://m.test/api/password%3F.whl", false),
        ("https://m.test/pypi-admin/", false),
        ("http://m.test/pypi/simple/six/", false),
        ("https://m.test:8443/pypi/simple/six/", false),
    ] {
        assert_eq!(header_for(&texts, url).is_some(), signed, "{url}");
    }
}

#[test]
fn a_file_that_cannot_be_read_is_refused_and_not_quoted() {
    for entry in [("uv.toml", "password = PW"), ("settings.xml", "<settings><password>PW</settings>")] {
        let error = texts(&[entry]).credentials().err().unwrap();
        assert!(error.message.contains(entry.0) && !error.message.contains(SECRET), "{error}");
    }
}

#[test]
fn a_password_in_a_property_a_query_or_a_comment_is_taken_out() {
    let properties = |inner: &str| {
        format!(
            "<settings><profiles><profile><properties>{inner}</properties></profile></profiles></settings>"
        )
    };
    for (name, text) in [
        ("settings.xml", properties("<scan.login>PW</scan.login><repo.pw>PW</repo.pw>")),
        ("settings.xml", properties("<db.url>jdbc:mysql://db/a?user=me&amp;password=PW</db.url>")),
        ("pip.conf", "[global]\nfind-links = https://m.test/wheels/?token=PW".into()),
        ("pip.conf", "[global]\nextra-index-url =\n  https://m.test/simple  # was PW".into()),
        ("pip.conf", "[global]\nindex-url = https://me@corp.test:12/PW@m.test/simple".into()),
    ] {
        let cleaned = cleaned(&texts(&[(name, &text)]));
        assert!(!cleaned.contains(SECRET), "{cleaned}");
    }
}
