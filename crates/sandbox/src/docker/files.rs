//! Files to and from a container, as archives. The scripts need GNU tar and find.

use std::io::{self, Read as _};

use bytes::Bytes;

use crate::{Entry, EntryKind, Listing, Node};

/// Its arguments are those of [`pruned`]. A folder that a command has locked is listed, though not entered.
pub const LIST: &str = r#"find . -mindepth 1 -printf '%y %s %i/%C@ %P\0' -type d \( "$@" \) -prune || true"#;

pub const REMOVE: &str =
    r#"xargs -0 sh -c 'rm -rf -- "$@" 2>/dev/null || { chmod -R u+rwx .; rm -rf -- "$@"; }' sh"#;

/// `-m` dates files by the container's clock, to the nanosecond, so that build tools see each change.
pub const WRITE: &str = "tar -xmf -";

/// A path is read only if it is what it resolves to, which means that no part of it is a link.
pub const READ: &str = r#"xargs -0 -r sh -c 'for p; do
        if [ -f "$p" ] && [ "$(realpath -- "$p")" = "$PWD/$p" ]; then printf "%s\0" "$p"; fi
    done' sh | tar -cf - --no-recursion --hard-dereference --ignore-failed-read --null -T -"#;

pub fn pruned(skip: &[String]) -> Vec<String> {
    let names = skip.iter().flat_map(|name| ["-o", "-name", name]);
    ["-false"].into_iter().chain(names).map(String::from).collect()
}

pub fn names(paths: &[String]) -> Bytes {
    paths.iter().flat_map(|path| path.bytes().chain([0])).collect()
}

pub fn listing(printed: &[u8]) -> Listing {
    let entry = |line: &[u8]| {
        let mut fields = std::str::from_utf8(line).ok()?.splitn(4, ' ');
        let (kind, size, stamp, path) = (fields.next()?, fields.next()?, fields.next()?, fields.next()?);
        let node = match kind {
            "d" => Node::Folder,
            "f" => Node::File { size: size.parse().ok()?, stamp: stamp.into() },
            "l" => Node::Link { stamp: stamp.into() },
            _ => Node::Special,
        };
        Some((path.to_owned(), node))
    };
    printed.split(|&byte| byte == 0).filter_map(entry).collect()
}

pub fn pack(entries: &[Entry]) -> io::Result<Bytes> {
    let mut archive = tar::Builder::new(Vec::new());
    for entry in entries {
        let mut header = tar::Header::new_gnu();
        header.set_mode(if entry.kind == EntryKind::File { 0o644 } else { 0o755 });
        header.set_uid(0);
        header.set_gid(0);
        if entry.kind == EntryKind::Link {
            header.set_entry_type(tar::EntryType::Symlink);
            header.set_size(0);
            archive.append_link(&mut header, &entry.path, &*String::from_utf8_lossy(&entry.bytes))?;
            continue;
        } else if entry.kind == EntryKind::Folder {
            header.set_entry_type(tar::EntryType::Directory);
        }
        header.set_size(entry.bytes.len() as u64);
        archive.append_data(&mut header, &entry.path, &entry.bytes[..])?;
    }
    Ok(archive.into_inner()?.into())
}

/// The regular files of an archive that may have been cut short, up to `max` bytes of them.
pub fn unpack(archive: &[u8], mut max: u64) -> Vec<Entry> {
    let read = |mut file: tar::Entry<'_, &[u8]>| {
        if !file.header().entry_type().is_file() || file.size() > max {
            return None;
        }
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).ok().filter(|&count| count as u64 == file.size())?;
        max -= file.size();
        let path = String::from_utf8(file.path_bytes().into_owned()).ok()?;
        let kind = EntryKind::file(file.header().mode().ok()? & 0o100 != 0);
        Some(Entry { path, bytes: bytes.into(), kind })
    };
    tar::Archive::new(archive)
        .entries()
        .into_iter()
        .flatten()
        .map_while(Result::ok)
        .filter_map(read)
        .collect()
}
