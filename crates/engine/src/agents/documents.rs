//! The user's attachments and long prompts, as the agents are shown them and as their tools read them.

use itertools::Itertools as _;
use tenon_core::prompt::{Excerpt, Relevance, passages};

use super::Request;
use super::excerpts::{PASSAGE_BYTES, in_order};
use crate::attachments::Document;
use crate::{File, Files, ProjectPath};

/// Each attachment: whole if that is wanted or it is short, or else its passages that are nearest to `question`.
pub(super) fn excerpts(request: &Request, question: &str, wants_whole: bool) -> Vec<Excerpt> {
    let show = |Document { name, text }: &Document| {
        let all = passages(text, PASSAGE_BYTES);
        let nearest = Relevance::to(question).rank(&all, |(_, passage)| (*passage).to_owned());
        let order = nearest.into_iter().chain(&all).unique().collect_vec();
        let form = |count: usize| match order.get(..count).filter(|_| count < all.len()) {
            None => text.clone(),
            Some(some) => {
                format!("[Too long to show whole. Parts of it:]\n{}", in_order(some.iter().copied()))
            }
        };
        let most = if wants_whole { all.len() } else { all.len().min(4) };
        let counts =
            std::iter::successors(Some(most), |count| Some(count * 2 / 3).filter(|fewer| *fewer > 0));
        Excerpt::new(format!("Attached: {}", attached_path(name)), counts.map(form))
    };
    request.attachments.iter().map(show).collect()
}

fn attached_path(name: &str) -> String {
    format!("attached/{}", name.replace(|c: char| c.is_control() || "/\\".contains(c), "_"))
}

/// The attachments and a long prompt, as files that the tools can read in pieces.
pub(crate) fn attached(prompt: &str, attachments: &[Document]) -> Files {
    let named = attachments.iter().map(|it| (&*it.name, &*it.text));
    let mut files = Files::new();
    for (name, text) in named.chain((prompt.len() > 8 * PASSAGE_BYTES).then_some(("the-request.txt", prompt)))
    {
        // A tool reads by lines, so none may be longer than a piece.
        let lines = passages(text, PASSAGE_BYTES)
            .into_iter()
            .map(|(_, passage)| passage.strip_suffix('\n').unwrap_or(passage));
        let mut paths =
            (0..9).filter_map(|twin| ProjectPath::new(attached_path(name) + &"_".repeat(twin)).ok());
        let path = paths.find(|path| !files.contains_key(path));
        files.extend(path.map(|path| (path, File::new(lines.into_iter().join("\n") + "\n"))));
    }
    files
}

/// The prompt and each passage of the attachments, under the name of the text that it is part of.
pub(super) fn users_texts(request: &Request) -> Vec<(String, String)> {
    let attachments = request.attachments.iter().map(|it| (format!("The attachment {}", it.name), &it.text));
    let texts = [("The request".to_owned(), &request.prompt)].into_iter().chain(attachments);
    let named = |(name, text): (String, &String)| {
        Vec::from_iter(
            passages(text, PASSAGE_BYTES).into_iter().map(|(_, passage)| (name.clone(), passage.to_owned())),
        )
    };
    texts.flat_map(named).collect()
}
