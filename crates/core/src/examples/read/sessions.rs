//! Examples that show a session: doctests, a language's console, and a terminal.

use itertools::Itertools as _;
use regex::regex;

use super::{Reader, is_fence};
use crate::examples::literal::{Literal, is_among, is_plain};
use crate::examples::transcript::{SHELL_TOOLS, commands, shell_quoted, stem};
use crate::text::{folded, words};

impl Reader<'_> {
    pub(super) fn consoles(&mut self) {
        let prompts = regex!(r"^\s*(>>>|>|\w+>|In \[\d+\]:) ");
        // A line that gives no value: an assignment, a declaration or an import.
        let statement = regex!(r"^(\w+ +[\w{]|[\w.\[\], ]+[-+*/:]?=[^=])");
        // The session's lines so far, and whether any of them may have changed what a later call gives.
        let (mut earlier, mut has_state) = (Vec::<String>::new(), false);
        let (mut next, mut in_fence) = (0, false);
        while let Some(line) = self.lines.get(next).copied() {
            let number = next;
            next += 1;
            if is_fence(line) {
                (earlier, has_state, in_fence) = (Vec::new(), false, !in_fence);
            }
            let Some(prompt) = prompts.captures(line) else { continue };
            let mut code = line[prompt[0].len()..].trim().to_owned();
            while let Some(more) = self.lines.get(next).and_then(|line| line.trim_start().strip_prefix("..."))
            {
                code = format!("{code}\n{}", more.strip_prefix(' ').unwrap_or(more));
                next += 1;
            }
            let is_output =
                |line: &&&str| !line.trim().is_empty() && !is_fence(line) && !prompts.is_match(line);
            let output: Vec<_> =
                self.lines[next..].iter().take_while(is_output).map(|line| line.trim()).collect();
            let is_statement = statement.is_match(&code)
                && !words(&code).next().is_some_and(|word| is_among(word, "await new not"));
            // Outside a fence, `>` is more often a quotation.
            let looks_like_code =
                output.first().is_some_and(|first| is_plain(first)) || is_statement && code.contains('=');
            if &prompt[1] == ">" && !in_fence && !looks_like_code && earlier.is_empty() {
                continue;
            }
            let result =
                console_result(&output).filter(|result| !is_statement || result.starts_with("raises "));
            let is_alone = self.plain_call(&code).is_some() && !has_state && !earlier.contains(&code);
            let call = earlier.iter().filter(|_| !is_alone).chain([&code]).join("\n");
            match &result {
                Some(result) if words(&call).any(|word| self.function(word).is_some()) => {
                    self.add(number, &call, result, false)
                }
                _ => has_state |= !self.mentioned(&code).is_empty() && !code.contains("=="),
            }
            has_state |= earlier.contains(&code);
            if !result.is_some_and(|result| result.starts_with("raises ")) {
                earlier.push(code);
            }
        }
    }

    pub(super) fn transcripts(&mut self) {
        let is_shell_tool =
            |command: &str| is_among(command.split(' ').next().unwrap_or_default(), SHELL_TOOLS);
        let (mut earlier, mut has_run, mut in_fence) = (Vec::<String>::new(), false, false);
        for number in 0..self.lines.len() {
            let line = self.lines[number].trim();
            in_fence ^= is_fence(line);
            let Some(command) = line.strip_prefix("$ ").map(str::trim) else { continue };
            let is_output = |line: &&&str| {
                !is_fence(line)
                    && !line.trim_start().starts_with("$ ")
                    && line.trim() != "$"
                    && (in_fence || !line.trim().is_empty())
            };
            let indent = &self.lines[number][..self.lines[number].find('$').unwrap_or_default()];
            let output = self.lines[number + 1..].iter().take_while(is_output);
            let output: Vec<_> = output
                .map_while(|line| line.strip_prefix(indent).or(line.is_empty().then_some("")))
                .collect();
            let output = output.join("\n").trim_end().to_owned();
            let runs = commands(command).into_iter().any(|command| self.starts_program(command));
            let is_new =
                |file: &&str| !file.contains(' ') && !earlier.iter().any(|line| line.contains(*file));
            if let Some(file) = command.strip_prefix("cat ").filter(is_new).filter(|_| !output.is_empty()) {
                // This is how a transcript shows its input.
                let lines: Vec<_> = output.lines().map(shell_quoted).collect();
                earlier.push(format!("$ printf '%s\\n' {} > {file}", lines.join(" ")));
            } else if runs || commands(command).into_iter().all(is_shell_tool) {
                has_run |= runs;
                earlier.push(format!("$ {command}"));
                if has_run && !output.is_empty() {
                    self.add(number, &earlier.join("\n"), &output, false);
                }
            }
            let rest = self.lines[number + 1..]
                .iter()
                .find(|line| is_fence(line) || line.trim_start().starts_with("$ "));
            if rest.is_none_or(|line| is_fence(line)) {
                // Files that were shown stay for later transcripts.
                earlier.retain(|line| line.starts_with("$ printf '%s\\n' "));
                has_run = false;
            }
        }
    }

    fn starts_program(&self, command: &str) -> bool {
        let parts: Vec<_> = command.split_whitespace().collect();
        let is_named = |word: &str| {
            self.programs.iter().any(|name| stem(name) == stem(word) || folded(name) == folded(word))
        };
        match parts[..] {
            _ if self.programs.is_empty() => false,
            [first, ..] if is_named(first) || first.starts_with("./") && !first.contains("test") => true,
            [first, ..] if is_among(first, SHELL_TOOLS) => false,
            [_, "run" | "start", ..] => {
                !words(command).take(3).any(|word| is_among(word, "test build lint docker"))
            }
            [_, flag, name, ..] if flag.starts_with('-') => is_named(name),
            [_, script, ..] => is_named(script),
            _ => false,
        }
    }
}

/// The result that a console printed, without any prose that follows it.
fn console_result(output: &[&str]) -> Option<String> {
    let first = output.first()?;
    if first.starts_with("Traceback") {
        let is_error = |line: &&&str| {
            line.split(':')
                .next()
                .is_some_and(|name| !name.contains(' ') && name.ends_with(char::is_alphabetic))
        };
        return Some(format!("raises {}", output[1..].iter().find(is_error).unwrap_or(&"an error")));
    } else if let Some(error) = first.strip_prefix("Uncaught ") {
        return Some(format!("raises {error}"));
    }
    let whole = output.join("\n");
    let whole = whole
        .split_once("]: ")
        .filter(|_| first.starts_with("Out["))
        .or(whole.split_once(" ==> "))
        .map_or(&*whole, |(_, value)| value);
    let is_prose = |rest: &str| {
        rest.starts_with('\n')
            && rest.split_whitespace().filter(|word| word.contains(char::is_alphabetic)).count() > 2
    };
    let result = match Literal::leading(whole) {
        Some((value, rest)) if value.is_plain() && (is_prose(rest) || rest.trim_start().starts_with('#')) => {
            &whole[..whole.len() - rest.len()]
        }
        _ => whole,
    };
    (result != "undefined").then(|| result.replace("<BLANKLINE>", ""))
}
