use base64::prelude::{BASE64_STANDARD, Engine as _};

use super::*;
use crate::{File, Files};

/// Made at run time, so that no scanner finds a key in this file.
fn random(seed: u64, length: usize) -> String {
    let mut rng = fastrand::Rng::with_seed(seed);
    (1..length).map(|_| rng.alphanumeric()).chain(['7']).collect()
}

fn pem(body: &str) -> String {
    format!("-----BEGIN RSA PRIVATE {0}-----\n{body}\n-----END RSA PRIVATE {0}-----\n", "KEY")
}

fn secrets_of(files: &[(&str, &str)]) -> Secrets {
    Secrets::of(&Files::of(files.iter().copied()).unwrap())
}

fn mask(secrets: &mut Secrets, text: &str) -> String {
    secrets.mask(text, &mut Withheld::new())
}

#[test]
fn paths_that_are_kept_for_secrets() {
    use SecretFile::*;
    for (path, text, kind) in [
        (".env", "", Some(Env)),
        ("api/.env.production", "", Some(Env)),
        (".envrc", "", Some(Env)),
        ("docker/db.env", "", Some(Env)),
        (".envs/.local/.django", "", Some(Env)),
        (".env.example", "", None),
        (".env-sample", "", None),
        (".env.local.template", "", None),
        ("src/env.py", "", None),
        ("web/.npmrc", "", Some(Credentials)),
        (".pypirc", "", Some(Credentials)),
        ("gcp/prod-4f1.json", r#"{"type": "service_account", "private_key": "k"}"#, Some(Credentials)),
        ("serviceAccountKey.json", r#"{"private_key": "k"}"#, Some(Credentials)),
        ("k8s/service-account.json", r#"{"kind": "ServiceAccount"}"#, None),
        ("deploy/id_ed25519", "", Some(PrivateKey)),
        ("deploy/id_ed25519.pub", "", None),
        ("tls/server.key", "", Some(PrivateKey)),
        ("tls/all.pem", &pem(""), Some(PrivateKey)),
        ("tls/ca.pem", "-----BEGIN CERTIFICATE-----", None),
        ("store.P12", "", Some(PrivateKey)),
    ] {
        assert_eq!(SecretFile::of(path, text), kind, "{path}");
    }
}

#[test]
fn secrets_are_found_by_their_content() {
    let (long, body) = (random(1, 36), format!("{}\n{}\nAb1=", random(2, 64), random(3, 64)));
    for (path, template, secret) in [
        ("a.py", "KEY = '@'", format!("sk-{long}")),
        ("a.go", r#"log("keys:\n@")"#, format!("ghp_{long}")),
        ("notes.md", "Use @ to publish.", format!("npm_{long}")),
        ("a.js", "const pay = new Pay('@')", format!("rk_live_{long}")),
        ("", "OSError: [Errno @], twice", format!("npm_{long}")),
        ("", "GET /v1/items?api_key=@&page=2", long.clone()),
        ("a.rb", "client_credential = \"@\"", long.clone()),
        ("a.py", "URL = 'postgres://app:@\u{40}db:5432/app'", "p@ss-w0rd!".into()),
        ("a.txt", "redis://:@\u{40}cache", "sunshine".into()),
        ("A.java", "String dbPassword = \"@\";", "hunter2hunter2".into()),
        ("a.ts", "const apiKey: string = '@'", "abc12345".into()),
        ("a.json", r#"{"password": "@"}"#, "correct-horse-battery".into()),
        ("app.properties", "spring.datasource.password=@\n", "Tr0ub4dor&3".into()),
        ("settings.xml", "<password>@</password>", "Tr0ub4dor".into()),
        ("deploy.sh", "export DEPLOY_TOKEN=@\n", "aaaa1111aaaa".into()),
        ("a.http", "Authorization: Bearer @\n", "aaaa1111aaaa2222bbbb".into()),
        ("appsettings.json", r#"{"Main": "Server=db;User Id=sa;Password=@;"}"#, "Vb2!nnT#8q".into()),
        ("a.py", "connect('DRIVER=x;UID=sa;PWD=@')", "Vb2$nn!T8q".into()),
        ("a.go", "Open(\"me:@\u{40}tcp(db:3306)/app\")", "lanternfish".into()),
        ("a.py", "URL = 'amqp://me:@\u{40}queue/app'", "Vb2/nn+T8q".into()),
        ("a.sh", "git clone https://@\u{40}git.invalid/a", long.clone()),
        ("pod.yaml", "- name: DB_PASSWORD\n  value: @\n", "Vb2nnT8q".into()),
        ("Web.config", r#"<add key="SmtpPassword" value="@" />"#, "Vb2nnT8q".into()),
        ("a.json", r#"{"key":"api_key","value":"@"}"#, "Vb2nnT8q".into()),
        ("Dockerfile", "FROM base\nENV DB_PASSWORD @\n", "Vb2nnT8q".into()),
        ("init.sql", "CREATE USER app IDENTIFIED BY '@';", "Vb2nnT8q".into()),
        ("a.js", "const word = process.env.DB_PASSWORD ?? '@';", "Vb2nnT8q".into()),
        ("a.php", "define('DB_PASSWORD', '@');", "Vb2nnT8q".into()),
        ("a.toml", r#"password = """@""""#, "Vb2nnT8q".into()),
        ("a.bat", "set db_password=@\r\n", "Vb2!nnT8q".into()),
        ("a.js", "auth: { user: 'me', pass: '@' }", "Köln7!x".into()),
        ("a.py", "SMTP_PASS = '@'", "{Vb2!nnT8q".into()),
        ("a.py", "password = '@'", "abcd efgh ijkl mnop".into()),
        ("a.py", "DB_PASSWORD = '@'", "lanternfish".into()),
        ("a.yml", "password: @\n", "v2;Vb2!nn".into()),
        (".flaskenv", "# it was @ once\n", long.clone()),
        ("notes.txt", &pem("@"), body.clone()),
        ("a.json", &pem("@").replace('\n', "\\n"), body.replace('\n', "\\n")),
        (".npmrc", "//registry.invalid/:_authToken=@\nsave-exact=true\n", "short".into()),
        (".netrc", "@\n", "machine host.invalid login me password swordfish".into()),
        (".envrc", "export MODE=\"@\" # where\nPORT=8080\nEMPTY=\n", "production".into()),
    ] {
        let text = template.replacen('@', &secret, 1);
        let ranges = Secrets::default().in_text(path, &text);
        let found: Vec<_> = ranges.into_iter().map(|range| text[range].trim_end_matches("\\n")).collect();
        assert_eq!(found, [secret.as_str()], "{path}: {text}");
    }
}

#[test]
fn ordinary_code_holds_none() {
    for (path, text) in [
        (
            "a.py",
            "password = request.form['password']\ntoken = tokens2[0]\nkey = os.environ['OPENAI_API_KEY']",
        ),
        ("a.py", "url = f'postgres://{user}:{password}@{host}/db'\nPASSWORD = 'auth-password'"),
        ("a.js", "const url = `https://${user}:${token}@host`; const c = 'sk-fading-circle-spinner'"),
        (
            "README.md",
            "postgres://user:password@localhost and postgres://app:app@db, OPENAI_API_KEY=your-key-1",
        ),
        ("compose.yml", "POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}\nlabel_password: Passwort\n"),
        ("tests/test_login.py", "assert is_strong(password='Secret123!')"),
        (
            "pem.py",
            &format!(
                "START = '{}'\n{}\nEND = '-----END PRIVATE KEY-----'",
                pem("").lines().next().unwrap(),
                "x = 1\n".repeat(20)
            ),
        ),
        (
            ".env.example",
            "SERVICE_TOKEN=\nMODE=development\nDB_PASSWORD=change-this-one\nJWT_SECRET=replace_with_64",
        ),
        ("a.py", "WIDGETS = {'password': 'form-control'}\nERRORS = {'password': 'too_short'}"),
        (
            "a.py",
            "FIELDS = ['password', 'first-name']\nconnect(user=me, password=word2)\nbypass = 'cache-v2'",
        ),
        ("de.json", r#"{"password": "Kennwort:", "wrongPassword": "Try 2 more times"}"#),
        (
            "compose.yml",
            "- DB_PASSWORD=${DB_PASSWORD:?Required}\n- MYSQL_USER=corner\n- MYSQL_PASSWORD=corner\n",
        ),
        ("messages.properties", "login.password=Password:\n"),
        ("a.js", "const at = { password: '#login-pw' }; fetch('http://host:8080/pkg@1.0')"),
        ("README.md", "Basic internationalization/i18n works. PWD=/srv/app2 is the folder."),
    ] {
        assert_eq!(find(path, text), [], "{path}: {text}");
    }
}

#[test]
fn a_known_secret_is_hidden_alone_in_part_and_encoded() {
    let token = random(4, 40);
    let env = format!("SESSION={token}\nDB_PASS='a/b c+d=99'\nMODE=production\n");
    let mut secrets = secrets_of(&[(".envrc", &env)]);
    for (text, masked) in [
        (format!("got {token}."), "got [withheld]."),
        (format!("'{}...{}'", &token[..12], &token[27..]), "'[withheld]...[withheld]'"),
        ("?p=a%2Fb%20c%2Bd%3D99".into(), "?p=[withheld]"),
        (".envrc:3: MODE=production".into(), ".envrc:3: MODE=[withheld]"),
        ("in production".into(), "in production"),
    ] {
        assert_eq!(secrets.redact(&text), masked);
        let masked = mask(&mut secrets, &text);
        assert_eq!(secrets.unmask(&masked), text);
    }
    for user in ["a", "ab", "abc"] {
        let encoded = BASE64_STANDARD.encode(format!("{user}:{token}"));
        assert!(secrets.redact(&encoded).replace("[withheld]", "").len() <= 12, "{encoded}");
    }
}

#[test]
fn a_dump_of_a_secrets_bytes_is_hidden() {
    let mut secrets = secrets_of(&[("app.py", "import os\ntoken = 'q7Lm2Xv9Rt4Zw8Bn'\n")]);
    // What xxd, hexdump -C, hexdump, od -c and od -An -c print for that file, cat if it were UTF-16, and xxd -p for the value.
    for dump in [
        "00000000: 696d 706f 7274 206f 730a 746f 6b65 6e20  import os.token \n\
         00000010: 3d20 2771 374c 6d32 5876 3952 7434 5a77  = 'q7Lm2Xv9Rt4Zw\n\
         00000020: 3842 6e27 0a                             8Bn'.",
        "00000010  3d 20 27 71 37 4c 6d 32  58 76 39 52 74 34 5a 77  |= 'q7Lm2Xv9Rt4Zw|\n\
         00000020  38 42 6e 27 0a                                    |8Bn'.|",
        "0000010 203d 7127 4c37 326d 7658 5239 3474 775a\n0000020 4238 276e 000a",
        "0000020   =       '   q   7   L   m   2   X   v   9   R   t   4   Z   w\n0000040   8   B   n   '  \\n",
        "   =       '   q   7   L   m   2   X   v   9   R   t   4   Z   w\n   8   B   n   '  \\n",
        "=\0 \0'\0q\x007\0L\0m\x002\0X\0v\x009\0R\0t\x004\0Z\0w\x008\0B\0n\0'\0",
        "71374c6d325876395274345a7738426e",
    ] {
        assert_eq!(secrets.redact(&format!("Output:\n{dump}\nDone.")), "Output:\n[withheld]\nDone.");
    }
    let harmless = "00000000: 696d 706f 7274 206f 730a                 import os.";
    assert_eq!(mask(&mut secrets, harmless), harmless);
}

#[test]
fn a_password_that_is_an_ordinary_name_is_hidden_only_where_it_is_given() {
    let secrets = secrets_of(&[("compose.yml", "POSTGRES_PASSWORD: corner_shop\n")]);
    assert_eq!(secrets.redact("POSTGRES_PASSWORD: corner_shop"), "POSTGRES_PASSWORD: [withheld]");
    assert_eq!(secrets.redact("import corner_shop"), "import corner_shop");
}

#[test]
fn text_that_looks_like_a_marker_comes_back_as_it_was() {
    let text = format!("[withheld-2] sk-{} [withheld-1] [withheld]", random(5, 30));
    let mut secrets = Secrets::default();
    let masked = mask(&mut secrets, &text);
    assert_eq!(masked, "[withheld-1] [withheld-2] [withheld-3] [withheld]");
    assert_eq!(secrets.unmask(&masked), text);
}

#[test]
fn a_tests_made_up_password_is_shown_unless_the_project_uses_it() {
    let line = "login(password='Secret123!')";
    assert_eq!(secrets_of(&[("tests/test_a.py", line)]).redact(line), line);
    assert_eq!(
        secrets_of(&[("a.py", line), ("tests/test_a.py", line)]).redact(line),
        "login(password='[withheld]')"
    );
}

#[test]
fn an_edit_may_keep_or_remove_a_secret_and_nothing_else() {
    let [real, fake] = [6, 7].map(|seed| format!("KEY = 'sk-{}'\n", random(seed, 30)));
    let secrets = secrets_of(&[("a.py", &real), ("tests/test_a.py", &fake)]);
    let file = File::new(real.clone());
    let change = |text: &str| secrets.checked_save("a.py", Some(&file), text);
    assert_eq!(change(&format!("x = 1\n{real}")).unwrap(), format!("x = 1\n{real}").as_bytes());
    assert!(change("KEY = os.environ['KEY']\n").is_ok());
    for marker in ["[withheld-9]", "[withheld]", "<REDACTED>", "sk-***"] {
        assert!(change(&format!("KEY = '{marker}'\n")).unwrap_err().contains("marker"), "{marker}");
    }
    assert!(secrets.checked_save("README.md", None, &real).unwrap_err().contains("from a.py"));
    assert!(secrets.checked_save("tests/test_b.py", None, &fake).is_ok());
}
