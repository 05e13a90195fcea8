//! Importing ZIPs as other programs make them, and as nobody should.

use std::io::{Cursor, Write as _};

use tenon_tests::Home;
use zip::write::{SimpleFileOptions, ZipWriter};

use crate::fixture::*;
use crate::imports::import_frugally;

/// An entry as the format has it, so that a test can write what a library would put right.
#[derive(Clone, Copy, Default)]
struct Entry<'a> {
    name: &'a [u8],
    bytes: &'a [u8],
    /// 0 for MS-DOS and Windows, 3 for Unix.
    system: u8,
    attributes: u32,
    flags: u16,
    method: u16,
    /// In place of the true size.
    claimed: Option<u32>,
}

const ENCRYPTED: u16 = 1;
/// The sizes follow the data.
const STREAMED: u16 = 1 << 3;
const UTF_8: u16 = 1 << 11;
const LINK: u32 = 0o120777;

fn windows<'a>(name: &'a [u8], text: &'a str) -> Entry<'a> {
    let is_folder = matches!(name.last(), Some(b'/' | b'\\'));
    Entry {
        name,
        bytes: text.as_bytes(),
        attributes: if is_folder { 0x10 } else { 0x20 },
        ..Entry::default()
    }
}

fn unix<'a>(name: &'a str, text: &'a str, mode: u32) -> Entry<'a> {
    Entry { system: 3, attributes: mode << 16, ..windows(name.as_bytes(), text) }
}

fn plain<'a>(name: &'a str, text: &'a str) -> Entry<'a> {
    unix(name, text, 0o100644)
}

fn archive(entries: &[Entry]) -> Vec<u8> {
    let (short, long) = (|n: usize| (n as u16).to_le_bytes(), |n: usize| (n as u32).to_le_bytes());
    let (mut body, mut directory) = (Vec::new(), Vec::new());
    for Entry { name, bytes, system, attributes, flags, method, claimed } in entries {
        let step = |crc: u32, _| (crc >> 1) ^ (0xedb8_8320 * (crc & 1));
        let crc = !bytes.iter().fold(!0, |crc, byte| (0..8).fold(crc ^ u32::from(*byte), step));
        let sizes =
            [crc.to_le_bytes(), long(bytes.len()), claimed.map_or(long(bytes.len()), u32::to_le_bytes)]
                .concat();
        let start = [[20, 0], flags.to_le_bytes(), method.to_le_bytes(), [0, 0], [0x21, 0x58]].concat();
        let lengths = [short(name.len()), [0, 0]].concat();
        let place = [&[0; 6][..], &attributes.to_le_bytes(), &long(body.len())].concat();
        directory
            .extend([&b"PK\x01\x02"[..], &[20, *system], &start, &sizes, &lengths, &place, name].concat());
        let (early, late) = match flags & STREAMED {
            0 => (sizes, Vec::new()),
            _ => (vec![0; 12], [&b"PK\x07\x08"[..], &sizes].concat()),
        };
        body.extend([&b"PK\x03\x04"[..], &start, &early, &lengths, name, bytes, &late].concat());
    }
    let count = short(entries.len());
    let end =
        [&b"PK\x05\x06\0\0\0\0"[..], &count, &count, &long(directory.len()), &long(body.len()), &[0, 0]];
    [body, directory, end.concat()].concat()
}

#[test]
fn a_zip_from_windows_has_backslashes_an_old_code_page_and_no_modes() {
    let home = Home::new();
    let entries = [
        windows(b"src\\", ""),
        windows(b"src\\main.py", "print()\r\n"),
        windows(b"r\x82sum\x82.txt", "cp437"),
        Entry { flags: UTF_8, ..windows("docs/日本.txt".as_bytes(), "utf-8") },
        windows(b"Thumbs.db", "x"),
    ];
    home.write("My App.ZIP", archive(&entries));
    assert_eq!(each(&home.ask(&["import", "My App.ZIP"])["left_out"], "path"), ["Thumbs.db"]);
    let expected =
        folder(&[("src/main.py", "print()\r\n"), ("résumé.txt", "cp437"), ("docs/日本.txt", "utf-8")]);
    assert_eq!(home.exported(&["My App"]), expected);
}

#[test]
fn a_zip_from_macos_is_streamed_wrapped_in_a_folder_and_silent_about_utf_8() {
    let home = Home::new();
    let entries = [
        unix("app/", "", 0o40755),
        plain("app/cafe\u{301}.txt", "nfd"),
        unix("app/run.sh", "#!/bin/sh", 0o100755),
        unix("app/start", "run.sh", LINK),
        plain("app/.DS_Store", "x"),
        plain("__MACOSX/app/._run.sh", "x"),
    ];
    home.write("Archive.zip", archive(&entries.map(|entry| Entry { flags: STREAMED, ..entry })));
    home.ask(&["import", "Archive.zip"]);
    let mut expected = folder(&[("cafe\u{301}.txt", "nfd")]);
    expected.insert("run.sh".into(), (b"#!/bin/sh".into(), true));
    assert_eq!(home.exported(&["app"]), expected);
    assert_eq!(home.ask(&["show", "app"])["files"][2]["link"], "run.sh");
}

#[test]
fn a_zip_from_github_is_what_git_archive_makes() {
    let home = Home::new();
    let mut files = folder(&[(".gitignore", "*.log\n"), ("src/é.py", &"x = 1\n".repeat(500))]);
    files.insert("bin/run".into(), (noise(300), true));
    write(&home.path("repository"), &files);
    write(&home.path("repository"), &folder(&[("old.log", "x"), (".env", "KEY=1")]));
    let zip = ["archive", "--prefix=tool-main/", "--output=../main.zip", "HEAD"];
    for args in [&["init"][..], &["add", "--force", "."], &["commit", "--message=First"], &zip] {
        home.git("repository", args);
    }
    assert_eq!(each(&home.ask(&["import", "main.zip"])["left_out"], "path"), [".env", "old.log"]);
    assert_eq!(home.exported(&["tool-main"]), files);
}

#[test]
fn a_zip_that_escapes_or_is_broken_is_refused_whole() {
    let home = Home::new();
    let outside = home.path("outside.txt");
    let outside = outside.to_str().unwrap();
    let cases = [
        (plain("../outside.txt", "x"), "entry_escapes", "../outside.txt"),
        (plain("a/../../outside.txt", "x"), "entry_escapes", "leads out"),
        (plain("..\\outside.txt", "x"), "entry_escapes", "leads out"),
        (plain(outside, "x"), "entry_escapes", "leads out"),
        (plain("C:\\outside.txt", "x"), "entry_escapes", "leads out"),
        (unix("link", "../outside.txt", LINK), "link_escapes", "link"),
        (unix("link", outside, LINK), "link_escapes", "link"),
        (plain("good.txt", "again"), "bad_zip", "twice"),
        (plain("good.txt/below", "x"), "bad_zip", "twice"),
        (Entry { flags: ENCRYPTED, ..plain("secret", "0123456789abcdef") }, "bad_zip", "password"),
        (Entry { method: 14, ..plain("lzma", "x") }, "bad_zip", "Deflate"),
        (Entry { claimed: Some(9), ..plain("short", "x") }, "bad_zip", "short"),
    ];
    for (entry, code, cause) in cases {
        home.write("bad.zip", archive(&[plain("good.txt", "good"), entry]));
        home.refuses(&["import", "bad.zip"], code).says(cause);
    }
    let whole = archive(&[plain("a", "some text")]);
    let mut flipped = whole.clone();
    flipped[33] ^= 1;
    for bytes in [&whole[..whole.len() / 2], &flipped, &[]] {
        home.write("bad.zip", bytes);
        home.refuses(&["import", "bad.zip"], "bad_zip");
    }
    assert!(home.listed(&[]).is_empty());
    assert_eq!(entries(&home.path("")), ["bad.zip", "data"]);
}

#[test]
fn a_zip_past_a_limit_is_refused_without_being_unpacked() {
    let home = Home::new();
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    writer.start_file("0", SimpleFileOptions::default().compression_level(Some(1))).unwrap();
    let megabyte = vec![0; 1_000_000];
    (0..130).for_each(|_| writer.write_all(&megabyte).unwrap());
    let mut bomb = writer.finish_into_readable().unwrap();
    let mut deflated = Vec::new();
    std::io::copy(&mut bomb.by_index_raw(0).unwrap(), &mut deflated).unwrap();
    let zeros =
        |name, claimed| Entry { bytes: &deflated, method: 8, claimed: Some(claimed), ..plain(name, "") };

    home.write("honest.zip", archive(&["a", "b", "c", "d"].map(|name| zeros(name, 130_000_000))));
    refused(import_frugally(&home, "honest.zip"), "over_limit").says("500 MB");
    home.write("lying.zip", archive(&[zeros("a", 100)]));
    refused(import_frugally(&home, "lying.zip"), "bad_zip");

    let names: Vec<_> = (0..20_001).map(|number| number.to_string()).collect();
    home.write("many.zip", archive(&names.iter().map(|name| plain(name, "")).collect::<Vec<_>>()));
    refused(import_frugally(&home, "many.zip"), "over_limit").says("20,000 files");
    let deep: Vec<_> = (0..200).map(|number| format!("{number}/{}a", "a/".repeat(2_000))).collect();
    home.write("deep.zip", archive(&deep.iter().map(|name| plain(name, "")).collect::<Vec<_>>()));
    refused(import_frugally(&home, "deep.zip"), "over_limit");
    assert!(home.listed(&[]).is_empty());
}
