//! Kills Tenon at random moments. What it acknowledged must be there, and what it did not must be whole or absent.
//!
//! The seed chooses the commands, the files and the moments. Where a timed kill lands also depends on the machine.

use std::collections::BTreeMap;
use std::fs;

use fastrand::Rng;
use tenon_tests::Home;

use crate::fixture::*;
use crate::killer::Killer;

/// A new library is begun this often, so that its creation is killed too.
const KILLS_PER_LIBRARY: u64 = 25;

#[derive(Clone, Default, PartialEq)]
struct Project {
    versions: Vec<Folder>,
    is_trashed: bool,
}

/// By id.
type Library = BTreeMap<String, Project>;

/// What lasts from one library to the next.
struct Campaign {
    rng: Rng,
    killer: Killer,
    /// The files of the agent project that `new` makes.
    generated: Folder,
    /// Kills that came after a change to the library was made, and before it was acknowledged.
    late: u64,
    /// Kills that caught a folder between two states.
    half_way: u64,
}

impl Campaign {
    fn files(&mut self) -> Folder {
        let file = |number| (format!("part{}/file{number}", number % 3), (self.bytes(), self.rng.bool()));
        (0..12).map(file).collect()
    }

    fn bytes(&mut self) -> Vec<u8> {
        let mut bytes = vec![0; self.rng.usize(..10_000)];
        self.rng.fill(&mut bytes);
        bytes
    }
}

/// One library, and what it must hold.
struct Trial<'a> {
    home: Home,
    campaign: &'a mut Campaign,
    expected: Library,
}

impl Trial<'_> {
    fn step(&mut self) {
        let live: Vec<_> = self.expected.iter().filter(|(_, project)| !project.is_trashed).collect();
        let id = self.campaign.rng.choice(live).map(|(id, _)| id.clone());
        match (self.campaign.rng.u32(..11), id) {
            (0, _) => self.generate(),
            (2 | 3, Some(id)) => self.edit(&id),
            (4, Some(id)) => self.export(&id),
            (5, Some(id)) => self.export_zip(&id),
            (6 | 7, Some(id)) => self.export_again(&id),
            (8, Some(id)) => {
                self.change("delete", &["delete", &id], |all| all.get_mut(&id).unwrap().is_trashed = true)
            }
            (9, Some(_)) => {
                self.change("empty", &["trash", "empty"], |all| all.retain(|_, one| !one.is_trashed))
            }
            _ => self.import(),
        }
    }

    /// Runs a command after which the library must be as `change` makes it or, if it was killed, as it was.
    fn change(&mut self, kind: &'static str, args: &[&str], change: impl FnOnce(&mut Library)) {
        let acknowledged = self.campaign.killer.run(&self.home, kind, args);
        let (found, mut after) = (self.stored(), self.expected.clone());
        change(&mut after);
        assert!(
            found == after || (!acknowledged && found == self.expected),
            "{args:?} lost or broke something"
        );
        self.campaign.late += u64::from(!acknowledged && found != self.expected);
        self.expected = found;
    }

    /// The same for a command that adds a project with these files. A run that was cut off must resume.
    fn create(&mut self, kind: &'static str, args: &[&str], files: &Folder) {
        let acknowledged = self.campaign.killer.run(&self.home, kind, args);
        let mut found = self.stored();
        let new = found.keys().find(|id| !self.expected.contains_key(*id)).cloned();
        assert!(new.is_some() || !acknowledged, "{args:?} saved nothing");
        if let Some(id) = new {
            if found[&id].versions.is_empty() && !acknowledged {
                assert_eq!(self.home.ask(&["show", &id])["run"]["state"], "stopped");
                self.home.ask(&["resume", &id]);
                found = self.stored();
            }
            self.campaign.late += u64::from(!acknowledged);
            self.expected.insert(id, Project { versions: vec![files.clone()], is_trashed: false });
        }
        assert!(found == self.expected, "{args:?} lost or broke something");
    }

    fn generate(&mut self) {
        self.home.write("plan.json", spec("briefs").to_string());
        self.create("new", &["new", "--plan", "plan.json"], &self.campaign.generated.clone());
    }

    fn import(&mut self) {
        let files = self.campaign.files();
        write(&self.home.path("source"), &files);
        self.create("import", &["import", "source"], &files);
    }

    fn newest(&self, id: &str) -> Folder {
        self.expected[id].versions.last().unwrap().clone()
    }

    fn edit(&mut self, id: &str) {
        let (mut files, bytes) = (self.newest(id), self.campaign.bytes());
        self.home.write("edited", &bytes);
        files.insert("edited".into(), (bytes, false));
        let args = ["edit", id, "edited", "--from", "edited"];
        self.change("edit", &args, |all| all.get_mut(id).unwrap().versions.push(files));
    }

    /// Runs an export, which must leave every project as it is. Says whether it was acknowledged.
    fn deliver(&mut self, kind: &'static str, args: &[&str]) -> bool {
        let acknowledged = self.campaign.killer.run(&self.home, kind, args);
        assert!(self.stored() == self.expected, "{args:?} changed a project");
        acknowledged
    }

    fn export(&mut self, id: &str) {
        let out = self.home.path("out");
        if self.deliver("export", &["export", id, "-o", "out"]) || out.exists() {
            assert!(read(&out) == self.newest(id), "half a folder");
            fs::remove_dir_all(out).unwrap();
        }
    }

    fn export_zip(&mut self, id: &str) {
        let zip = self.home.path("out.zip");
        if self.deliver("zip", &["export", id, "--zip", "out.zip"]) || zip.exists() {
            let unpacked = tempfile::tempdir().unwrap();
            zip::ZipArchive::new(fs::File::open(&zip).unwrap()).unwrap().extract(&unpacked).unwrap();
            assert!(read(unpacked.path()) == self.newest(id), "half a ZIP");
            fs::remove_file(zip).unwrap();
        }
    }

    /// Exports a version that changes many files into a folder where the user has edits of their own.
    fn export_again(&mut self, id: &str) {
        let (old, mut new) = (self.newest(id), self.newest(id));
        let (mine, _) = old.first_key_value().unwrap();
        new.extend(self.campaign.files().into_iter().filter(|(path, _)| path != mine));
        for place in ["theirs", "ours"] {
            self.home.ask(&["export", id, "-o", place]);
        }
        write(&self.home.path("ours"), &new);
        self.home.ask(&["pull", id, "ours"]);
        self.expected.get_mut(id).unwrap().versions.push(new.clone());
        let (root, own) = (self.home.path("theirs"), folder(&[("own", "mine"), (mine, "edited")]));
        write(&root, &own);
        let [before, after] =
            [old, new].map(|files| files.into_iter().chain(own.clone()).collect::<Folder>());

        let args = ["export", id, "-o", "theirs"];
        if !self.deliver("export again", &args) {
            let mut found = read(&root);
            found.retain(|path, _| !path.starts_with(".tenon-export/"));
            let is_whole = |(path, file)| before.get(path) == Some(file) || after.get(path) == Some(file);
            assert!(
                found.iter().all(is_whole) && before.keys().all(|path| found.contains_key(path)),
                "half a file"
            );
            self.campaign.half_way += u64::from(found != before && found != after);
            assert_eq!(self.home.ask(&args)["conflicts"], serde_json::json!([]));
        }
        assert!(read(&root) == after, "the folder was not brought up to date");
        for place in ["theirs", "ours"] {
            fs::remove_dir_all(self.home.path(place)).unwrap();
        }
    }

    /// Everything in the database, read as docs/storage.md describes it, once SQLite's integrity check has passed.
    fn stored(&self) -> Library {
        let (path, mut library) = (self.home.path("data/library.db"), Library::new());
        if !path.exists() {
            return library;
        }
        let db = sound_database(&path);
        let sql = "SELECT projects.id, trashed_at IS NOT NULL, number, path, bytes, executable FROM projects
                   LEFT JOIN versions ON project = key AND number <= head LEFT JOIN tree_files USING (tree)
                   LEFT JOIN blobs ON blobs.id = blob ORDER BY number";
        let mut statement = db.prepare(sql).unwrap();
        let mut rows = statement.query([]).unwrap();
        while let Some(row) = rows.next().unwrap() {
            let project = library.entry(row.get_unwrap(0)).or_default();
            project.is_trashed = row.get_unwrap(1);
            if let Some(number) = row.get_unwrap::<_, Option<u32>>(2) {
                project.versions.resize_with(number as usize, Folder::new);
                project.versions[number as usize - 1]
                    .insert(row.get_unwrap(3), (row.get_unwrap(4), row.get_unwrap(5)));
            }
        }
        library
    }

    /// Tenon itself must see the same.
    fn finish(self) {
        assert_eq!(self.home.ask(&["library", "check"])["projects"], self.expected.len());
        let live: Vec<_> = self.expected.keys().filter(|id| !self.expected[*id].is_trashed).collect();
        assert_eq!(self.home.listed(&["source"]).len() + self.home.listed(&["briefs"]).len(), live.len());
        live.into_iter().for_each(|id| assert!(self.home.exported(&[id]) == self.newest(id)));
    }
}

#[test]
fn everything_acknowledged_survives_kills_at_random_moments() {
    let setting = |name, usual| std::env::var(name).map_or(usual, |value| value.parse::<u64>().unwrap());
    let (wanted, seed) = (setting("TENON_KILLS", 100), setting("TENON_KILL_SEED", 1));
    let generated = {
        let home = Home::new();
        home.generate("briefs");
        home.exported(&["briefs"])
    };
    let mut rng = Rng::with_seed(seed);
    let mut campaign = Campaign { killer: Killer::new(rng.fork()), rng, generated, late: 0, half_way: 0 };
    println!("seed {seed}");
    while campaign.killer.total() < wanted {
        let until = wanted.min(campaign.killer.total() + KILLS_PER_LIBRARY);
        let mut trial = Trial { home: Home::new(), campaign: &mut campaign, expected: Library::new() };
        while trial.campaign.killer.total() < until {
            trial.step();
        }
        trial.finish();
    }
    let Campaign { killer, late, half_way, .. } = campaign;
    println!("{wanted} kills: {:?}", killer.kills);
    println!("{late} came after a commit, and {half_way} between a folder's renames");
}
