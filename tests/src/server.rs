//! A running `tenon serve`, and a plain client of it.

use std::io::{BufRead as _, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use reqwest::header::HeaderMap;
use serde_json::Value;

pub struct Server {
    /// The first line that it printed.
    pub link: String,
    /// `127.0.0.1:PORT`
    pub host: String,
    pub token: String,
    pub process: Child,
    pub runtime: tokio::runtime::Runtime,
    client: reqwest::Client,
}

#[derive(Debug)]
pub struct Replied {
    pub status: u16,
    pub headers: HeaderMap,
    pub bytes: Vec<u8>,
}

impl Server {
    /// `tenon` is the command, with no arguments yet.
    pub fn start(mut tenon: Command, options: &[&str]) -> Self {
        #[expect(deprecated, reason = "the client wants a TLS provider, which loopback never uses")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        tenon.args(["serve", "--port", "0"]).args(options).stdout(Stdio::piped()).stderr(Stdio::null());
        // Hosted providers are sent where the home sends local ones: to a socket that hangs up.
        let nobody = tenon.get_envs().find(|(name, _)| *name == "OLLAMA_HOST").and_then(|(_, url)| url);
        let nobody = nobody.expect("the command comes from a Home").to_owned();
        let providers = ["OPENAI_BASE_URL", "ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL", "WATSONX_URL"];
        tenon.envs(providers.map(|name| (name, &nobody)));
        let mut process = tenon.spawn().unwrap();
        let link =
            BufReader::new(process.stdout.take().unwrap()).lines().next().expect("it did not start").unwrap();
        let (host, token) =
            link.strip_prefix("http://").and_then(|rest| rest.split_once("/#token=")).expect(&link);
        Self {
            host: host.into(),
            token: token.into(),
            link,
            process,
            runtime: tokio::runtime::Builder::new_multi_thread()
                .worker_threads(1)
                .enable_all()
                .build()
                .unwrap(),
            client: reqwest::Client::builder().no_proxy().timeout(Duration::from_secs(300)).build().unwrap(),
        }
    }

    /// A request with these headers, and no token unless they hold one.
    pub fn send(
        &self,
        method: &str,
        path: &str,
        headers: &[(&str, &str)],
        body: impl Into<Vec<u8>>,
    ) -> Replied {
        let request = self.client.request(method.parse().unwrap(), format!("http://{}{path}", self.host));
        let request = headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
        self.runtime.block_on(async {
            let reply = request.body(body.into()).send().await.unwrap();
            let (status, headers) = (reply.status().as_u16(), reply.headers().clone());
            Replied { status, headers, bytes: reply.bytes().await.unwrap().into() }
        })
    }

    pub fn bearer(&self) -> String {
        format!("Bearer {}", self.token)
    }

    pub fn ask(&self, method: &str, path: &str, body: impl Into<Vec<u8>>) -> Replied {
        self.send(method, path, &[("authorization", &self.bearer())], body)
    }

    pub fn get(&self, path: &str) -> Replied {
        self.ask("GET", path, "")
    }

    pub fn post(&self, path: &str, body: Value) -> Replied {
        self.ask("POST", path, body.to_string())
    }

    /// Starts a run, and gives it once it is no longer running.
    #[track_caller]
    pub fn run(&self, request: Value) -> Value {
        self.ended(&self.post("/api/runs", request).json())
    }

    #[track_caller]
    pub fn ended(&self, run: &Value) -> Value {
        for _ in 0..3_000 {
            let run = self.get(&format!("/api/runs/{}", run["id"].as_str().unwrap())).json();
            if run["state"] != "running" {
                return run;
            }
            std::thread::sleep(Duration::from_millis(100));
        }
        panic!("the run never ended: {run}")
    }

    #[track_caller]
    pub fn zip(&self, run: &Value) -> Vec<u8> {
        self.get(&format!("/api/projects/{}/zip", run["project"].as_str().unwrap())).is(200).bytes
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

impl Replied {
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.bytes).into_owned()
    }

    #[track_caller]
    pub fn is(self, status: u16) -> Self {
        assert_eq!(self.status, status, "{}", self.text());
        self
    }

    #[track_caller]
    pub fn json(self) -> Value {
        serde_json::from_slice(&self.is(200).bytes).unwrap()
    }

    /// Checks that it is this error, with a cause and a next step.
    #[track_caller]
    pub fn fails(self, status: u16, code: &str) -> Self {
        let replied = self.is(status);
        let error = &serde_json::from_slice::<Value>(&replied.bytes).unwrap()["error"];
        assert_eq!(error["code"], code, "{error}");
        assert!(
            ["message", "hint"].iter().all(|field| error[field].as_str().is_some_and(|it| !it.is_empty()))
        );
        replied
    }
}
