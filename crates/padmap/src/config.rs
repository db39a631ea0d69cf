//! `padmap.toml`: a project's targets, budgets and exceptions.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use padmap_abi::Target;
use padmap_analysis::check::Rule;
use padmap_model::Record;
use serde::Deserialize;

use crate::Error;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Config {
    /// For when none is given.
    pub targets: Vec<String>,
    /// A compiler's flags for every source. Their paths start from `folder`.
    pub flags: Vec<String>,
    /// The greatest size in bytes, by a record's name or a glob.
    pub budgets: BTreeMap<String, u64>,
    /// The members that stay where they are, likewise.
    pub pins: BTreeMap<String, Vec<String>>,
    pub check: Checks,
    pub ignore: Vec<Exception>,
    /// Where the file lies.
    #[serde(skip)]
    pub folder: PathBuf,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Checks {
    pub enable: Vec<String>,
    pub disable: Vec<String>,
    pub min_bytes: u64,
    pub min_percent: u64,
    /// The records whose bytes leave the program or are compared.
    pub exposed: Vec<String>,
}

impl Default for Checks {
    fn default() -> Self {
        Self { enable: Vec::new(), disable: Vec::new(), min_bytes: 8, min_percent: 25, exposed: Vec::new() }
    }
}

/// Silences the findings that match all that it gives. `record` and `path` are globs.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Exception {
    pub finding: Option<String>,
    pub record: Option<String>,
    pub path: Option<String>,
    pub reason: Option<String>,
}

pub(crate) fn matches(glob: &str, name: &str) -> bool {
    glob == name
        || glob.contains(['*', '?', '[']) && glob::Pattern::new(glob).is_ok_and(|glob| glob.matches(name))
}

pub(crate) fn names(glob: &str, record: &Record) -> bool {
    let glob = glob.strip_prefix("struct ").unwrap_or(glob);
    record.names().chain(record.declares.as_deref()).any(|name| matches(glob, name))
}

pub fn rule_named(name: &str) -> Result<Rule, String> {
    Rule::ALL.iter().copied().find(|rule| rule.name() == name).ok_or_else(|| {
        format!(
            "no finding is named '{name}'; there are {}",
            Rule::ALL.iter().map(|rule| rule.name()).collect::<Vec<_>>().join(", ")
        )
    })
}

impl Config {
    /// That of the nearest `padmap.toml` at or above `path`, within its repository; else the default.
    pub fn near(path: &Path) -> Result<Self, Error> {
        let Ok(path) = path.canonicalize() else { return Ok(Self::default()) };
        let last = path
            .ancestors()
            .find(|folder| folder.join("padmap.toml").is_file() || folder.join(".git").exists());
        last.map(|folder| folder.join("padmap.toml"))
            .filter(|file| file.is_file())
            .map_or_else(|| Ok(Self::default()), |file| Self::read(&file))
    }

    pub fn read(path: &Path) -> Result<Self, Error> {
        let text = crate::host::read_text(path)?;
        let wrong = |why: String| Error::Input { path: path.to_owned(), why };
        let config: Self = toml::from_str(&text).map_err(|error| {
            let line = error.span().map_or(1, |span| text[..span.start].matches('\n').count() + 1);
            wrong(format!("line {line}: {}", error.message()))
        })?;
        config.targets().map_err(|error| wrong(error.to_string()))?;
        let named = config
            .check
            .enable
            .iter()
            .chain(&config.check.disable)
            .chain(config.ignore.iter().flat_map(|it| &it.finding));
        named.into_iter().try_for_each(|name| rule_named(name).map(drop)).map_err(wrong)?;
        Ok(Self { folder: path.parent().unwrap_or(Path::new("")).to_owned(), ..config })
    }

    pub fn targets(&self) -> Result<Vec<Target>, padmap_abi::TargetError> {
        self.targets.iter().map(|name| name.parse()).collect()
    }

    /// With paths that hold from anywhere.
    pub fn anchored_flags(&self) -> Vec<String> {
        crate::host::with_paths_from(&self.flags, &self.folder)
    }

    pub(crate) fn pins(&self, record: &Record, member: usize) -> bool {
        let name = record.fields[member].name.as_deref().unwrap_or_default();
        self.pins.iter().any(|(glob, members)| {
            members.iter().any(|member| member == name) && (glob == "*" || names(glob, record))
        })
    }
}
