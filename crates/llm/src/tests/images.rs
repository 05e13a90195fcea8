//! Sending images, and learning which models take them.

use serde_json::json;

use super::server::{Answer, Server};
use super::{call, client, endpoint, fixture};
use crate::{FaultKind, Image, Message, Request, providers};

fn request() -> Request {
    let (name, media_type, base64) = ("a.png".into(), "image/png".into(), "QUJD".into());
    Request {
        messages: vec![Message::user("Build it."), Message::assistant("No."), Message::user("Again.")],
        images: vec![Image { name, media_type, base64, width: 1_500, height: 1_000 }],
        ..Request::default()
    }
}

#[tokio::test]
async fn each_api_gets_the_images_in_the_first_message_only() {
    let text = "The user attached these images to the request, in this order: \"a.png\".\n\nBuild it.";
    let url = "data:image/png;base64,QUJD";
    for api in providers::ALL.iter().map(|provider| provider.about().api) {
        let parts =
            |image, kind| json!({ "role": "user", "content": [image, { "type": kind, "text": text }] });
        let (field, expected) = match api {
            "openai" => (
                "input",
                parts(json!({ "type": "input_image", "image_url": url, "detail": "auto" }), "input_text"),
            ),
            "anthropic" => {
                let source = json!({ "type": "base64", "media_type": "image/png", "data": "QUJD" });
                ("messages", parts(json!({ "type": "image", "source": source }), "text"))
            }
            "gemini" => {
                let image = json!({ "inlineData": { "mimeType": "image/png", "data": "QUJD" } });
                ("contents", json!({ "role": "user", "parts": [image, { "text": text }] }))
            }
            "ollama" => ("messages", json!({ "role": "user", "content": text, "images": ["QUJD"] })),
            _ => ("messages", parts(json!({ "type": "image_url", "image_url": { "url": url } }), "text")),
        };
        let server = Server::start([Answer::ok(fixture(&format!("{api}/answer.txt")))]).await;
        call(&client(api, &server), &request()).await.0.reply.unwrap();
        let body = &server.received()[0].body;
        assert_eq!(body[field][0], expected, "{api}");
        assert_eq!(body.to_string().matches("QUJD").count(), 1, "{api}");
    }
}

#[test]
fn images_count_in_the_estimate() {
    let without = Request { images: Vec::new(), ..request() };
    assert_eq!(request().estimated_tokens() - without.estimated_tokens(), 2_000);
}

#[tokio::test]
async fn a_refusal_of_images_is_told_from_other_faults_and_not_retried() {
    for (status, message, kind) in [
        (400, "Invalid content type. image_url is only supported by certain models.", FaultKind::NoVision),
        (404, "No endpoints found that support image input", FaultKind::NoVision),
        (400, "m is not a multimodal model", FaultKind::NoVision),
        (400, "messages[1].content must be a string", FaultKind::NoVision),
        (400, "image_url does not match the schema", FaultKind::NoVision),
        (500, "image input is not supported - hint: you may need to provide the mmproj", FaultKind::NoVision),
        (200, "Model does not support images. Please use a model that does.", FaultKind::NoVision),
        (400, "unknown revision", FaultKind::Rejected),
        (400, "`image-reader` is switched off", FaultKind::Rejected),
        (400, "With its images, the prompt is too long", FaultKind::ContextOverflow),
    ] {
        let server = Server::start([Answer::status(status, json!({ "error": message }).to_string())]).await;
        let mut client = client("compatible", &server);
        client.profile.model = "image-reader".into();
        let fault = call(&client, &request()).await.0.reply.unwrap_err();
        assert_eq!((fault.kind, server.received().len()), (kind, 1), "{message}");
        let without = Request { images: Vec::new(), ..request() };
        assert_ne!(call(&client, &without).await.0.reply.unwrap_err().kind, FaultKind::NoVision);
    }
}

#[tokio::test]
async fn a_server_says_whether_its_model_takes_images() {
    let listed = json!({ "data": [{ "id": "m" }] });
    for sees in [true, false] {
        let word = |yes| if sees { yes } else { "other" };
        let router = json!({ "id": "m", "context_length": 9, "architecture": { "input_modalities": [word("image")] } });
        for (api, answers) in [
            ("ollama", vec![json!({ "capabilities": ["completion", word("vision")] })]),
            (
                "anthropic",
                vec![
                    json!({ "data": [{ "id": "m", "capabilities": { "image_input": { "supported": sees } } }] }),
                ],
            ),
            (
                "watsonx",
                vec![
                    json!({ "resources": [{ "model_id": "m", "functions": [{ "id": word("image_chat") }] }] }),
                ],
            ),
            ("compatible", vec![json!({ "data": [router] })]),
            (
                "compatible",
                vec![
                    listed.clone(),
                    json!({ "models": [{ "key": "m", "capabilities": { "vision": sees } }] }),
                ],
            ),
            ("compatible", vec![listed.clone(), json!({}), json!({ "modalities": { "vision": sees } })]),
        ] {
            let server = Server::start(answers.iter().map(|answer| Answer::ok(answer.to_string()))).await;
            let info = providers::find(api).unwrap().model(&endpoint(&server), "m").await.unwrap().unwrap();
            assert_eq!(info.has_vision, Some(sees), "{answers:?}");
        }
    }
}
