//! `optimize`, and the rewriting of source.
//!
//! A struct is rewritten only after those that it holds, since their sizes decide its order. After each round the
//! whole project is read again, from memory, and must have the promised sizes.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use padmap_analysis::optimize::{Proposal, propose};
use padmap_model::{Diagnostic, Files, Layouts, Record, RecordId, Text};
use padmap_report::Fate;
use padmap_source::Shelf;
use padmap_source::rewrite::{self, Edit, Survey};

use crate::gather::{Depth, gather};
use crate::host::Disk;
use crate::input::Loaded;
use crate::project::{self, Unit};
use crate::{Config, Error, Input, Options, Target};

#[derive(Clone, Debug)]
pub struct Optimized {
    /// On each target, as they were.
    pub layouts: Vec<Layouts>,
    pub proposals: Vec<(Proposal, Fate)>,
    pub files: Vec<Rewritten>,
    pub diagnostics: Vec<Diagnostic>,
}

/// A file's new bytes, which are not written yet.
#[derive(Clone, Debug)]
pub struct Rewritten {
    pub path: PathBuf,
    /// From here if it lies below, and else from the top of its project.
    pub name: String,
    pub old: Vec<u8>,
    pub new: Vec<u8>,
}

impl Optimized {
    /// Replaces each file atomically, and none until all have been written out.
    pub fn write(&self) -> Result<(), Error> {
        let failure = |file: &Rewritten, cause: io::Error| Error::Input {
            path: file.path.clone(),
            why: format!("cannot write it: {cause}"),
        };
        let stage = |file: &Rewritten| {
            if Disk.read(&file.path, 0)? != file.old
                || std::fs::metadata(&file.path)?.permissions().readonly()
            {
                return Err(io::Error::other("it is read-only, or has changed since it was read"));
            }
            let mut staged = AtomicWriteFile::open(&file.path)?;
            staged.write_all(&file.new).map(|()| staged)
        };
        let staged = self
            .files
            .iter()
            .map(|file| stage(file).map_err(|cause| failure(file, cause)))
            .collect::<Result<Vec<_>, _>>()?;
        staged
            .into_iter()
            .zip(&self.files)
            .try_for_each(|(staged, file)| staged.commit().map_err(|cause| failure(file, cause)))
    }
}

/// Finds the smallest order of each struct in `inputs`, one for all of `targets`. With `rewrites` it also works out
/// the new source, and then an order is only one that the program's uses allow.
pub fn optimize(
    inputs: Vec<Input>,
    targets: &[Target],
    options: &Options,
    config: &Config,
    rewrites: bool,
) -> Result<Optimized, Error> {
    let paths: Vec<_> = inputs
        .iter()
        .filter_map(|input| if let Input::File(path) = input { Some(Disk.canonical(path)) } else { None })
        .collect();
    let inputs = Input::load_all(inputs)?;
    let (layouts, diagnostics) = crate::on_each(&inputs, targets, options, Depth::Rules)?;
    let proposals = propose(&layouts, &|id, member| config.pins(&layouts[0][id], member));
    let proposals = proposals.into_iter().map(|proposal| (proposal, Fate::Proposed)).collect();
    let mut optimized = Optimized { layouts, proposals, files: Vec::new(), diagnostics };
    let is_source = inputs.iter().all(|input| matches!(input, Loaded::Source(_) | Loaded::Project(_)));
    if rewrites
        && is_source
        && paths.len() == inputs.len()
        && optimized.proposals.iter().any(|(proposal, _)| proposal.saving() > 0)
    {
        let scope = Scope::round(&paths, &inputs, &optimized)?;
        let options = Options { types: Vec::new(), all: false, ..options.clone() };
        Rewriter { scope, targets, options, config, overlay: Overlay::default() }.run(&mut optimized)?;
    }
    Ok(optimized)
}

/// The disk, with some files changed.
#[derive(Clone, Default)]
struct Overlay(BTreeMap<PathBuf, Vec<u8>>);

impl Files for Overlay {
    fn read(&self, path: &Path, spare: usize) -> io::Result<Vec<u8>> {
        let changed = (!self.0.is_empty()).then(|| self.0.get(&Disk.canonical(path))).flatten();
        changed.map_or_else(|| Disk.read(path, spare), |bytes| Ok(bytes.clone()))
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        Disk.list(folder)
    }

    fn is_file(&self, path: &Path) -> bool {
        Disk.is_file(path)
    }

    fn is_dir(&self, path: &Path) -> bool {
        Disk.is_dir(path)
    }

    fn canonical(&self, path: &Path) -> PathBuf {
        Disk.canonical(path)
    }
}

/// All the code that could use the structs.
struct Scope {
    units: Vec<Loaded>,
    /// The folders of which every file is accounted for, and the sources that stand alone.
    seen: Vec<PathBuf>,
}

fn file_of(record: &Record) -> PathBuf {
    record.location.as_ref().map(|at| Disk.canonical(Path::new(&*at.file))).unwrap_or_default()
}

impl Scope {
    fn round(paths: &[PathBuf], inputs: &[Loaded], optimized: &Optimized) -> Result<Self, Error> {
        let gaining = optimized.proposals.iter().filter(|(proposal, _)| proposal.saving() > 0);
        let has_headers = gaining
            .map(|(proposal, _)| file_of(&optimized.layouts[0][proposal.record]))
            .any(|file| !paths.contains(&file) || project::is_header(&file));
        let mut scope = Self { units: Vec::new(), seen: Vec::new() };
        for (path, input) in paths.iter().zip(inputs) {
            let root = project::root_round(path).filter(|_| has_headers);
            let (top, units) = match (input, root) {
                (Loaded::Project(units), _) if path.is_file() => {
                    (root.or(common_folder(units).as_deref()).unwrap_or(path).to_owned(), input.clone())
                }
                (_, Some(root)) if root != path => (root.to_owned(), Input::File(root.to_owned()).load()?),
                (Loaded::Project(_), _) => (path.clone(), input.clone()),
                _ if project::is_header(path) => continue,
                _ => (path.clone(), Loaded::Project(vec![Unit { path: path.clone(), ..Unit::default() }])),
            };
            if !scope.seen.contains(&top) {
                scope.seen.push(top);
                scope.units.push(units);
            }
        }
        Ok(scope)
    }
}

fn common_folder(units: &[Unit]) -> Option<PathBuf> {
    let paths: Vec<_> = units.iter().map(|unit| Disk.canonical(&unit.path)).collect();
    paths
        .first()?
        .ancestors()
        .skip(1)
        .find(|folder| paths.iter().all(|path| path.starts_with(folder)))
        .map(Path::to_owned)
}

/// What a struct is known by while lines move: its file, its names, and its members' in any order.
type Identity = (PathBuf, Option<Text>, Option<Text>, Vec<Option<Text>>);

fn identity(record: &Record, files: &mut HashMap<std::sync::Arc<str>, PathBuf>) -> Identity {
    let mut members: Vec<_> =
        record.fields.iter().filter(|field| field.role.is_none()).map(|field| field.name.clone()).collect();
    members.sort();
    let file = record
        .location
        .as_ref()
        .map(|at| files.entry(at.file.clone()).or_insert_with(|| file_of(record)).clone());
    (file.unwrap_or_default(), record.label().cloned(), record.function.clone(), members)
}

struct Rewriter<'r> {
    scope: Scope,
    targets: &'r [Target],
    options: Options,
    config: &'r Config,
    overlay: Overlay,
}

/// The project as it stands.
struct State {
    layouts: Vec<Layouts>,
    survey: Survey,
    errors: usize,
    /// For each target.
    records: Vec<HashMap<Identity, Vec<RecordId>>>,
}

/// One struct's rewriting.
struct Step {
    /// Its place among the proposals.
    place: usize,
    identity: Identity,
    edit: Edit,
    proposal: Proposal,
    names: Vec<Option<Text>>,
    /// Why some members stay.
    limit: Option<String>,
}

impl Rewriter<'_> {
    fn read(&self, overlay: &Overlay) -> Result<State, Error> {
        let mut state =
            State { layouts: Vec::new(), survey: Survey::default(), errors: 0, records: Vec::new() };
        let (targets, mut files): (Vec<_>, _) =
            (self.targets.iter().copied().map(Some).collect(), HashMap::new());
        for target in if targets.is_empty() { vec![self.options.target] } else { targets } {
            let (report, survey) =
                gather(&self.scope.units, &Options { target, ..self.options.clone() }, overlay, Depth::Uses)?;
            let mut records: HashMap<_, Vec<_>> = HashMap::new();
            report.layouts.listed.iter().for_each(|&id| {
                records.entry(identity(&report.layouts[id], &mut files)).or_default().push(id)
            });
            state.errors += report.diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).count();
            state.survey.add(survey);
            state.records.push(records);
            state.layouts.push(report.layouts);
        }
        let shelf = Shelf::for_project(overlay);
        let is_code = |path: &PathBuf| {
            let extension = path.extension().and_then(|it| it.to_str()).unwrap_or_default();
            project::is_header(path)
                || crate::input::language(path).is_some()
                || ["inc", "inl", "def", "y", "l", "in"].contains(&extension)
        };
        for path in self
            .scope
            .seen
            .iter()
            .flat_map(|top| project::files_in(top))
            .filter(is_code)
            .map(|path| shelf.name_of(&path, overlay))
        {
            if !state.survey.has_read(&path) {
                let bytes =
                    overlay.read(&path, 64).map_err(|cause| Error::Read { path: path.clone(), cause })?;
                state.survey.add_unread(path, bytes);
            }
        }
        Ok(state)
    }

    fn run(mut self, optimized: &mut Optimized) -> Result<(), Error> {
        let (old, mut files) = (&optimized.layouts[0], HashMap::new());
        let gaining =
            optimized.proposals.iter().enumerate().filter(|(_, (proposal, _))| proposal.saving() > 0);
        let mut waiting: Vec<_> = gaining
            .map(|(place, (proposal, _))| (place, identity(&old[proposal.record], &mut files)))
            .collect();
        let mut state = self.read(&self.overlay)?;
        while !waiting.is_empty() {
            let mut steps = Vec::new();
            for (place, step) in self.plan(&state, &mut waiting) {
                step.map_or_else(
                    |why| optimized.proposals[place].1 = Fate::Declined(why),
                    |step| steps.push(step),
                );
            }
            for step in self.take(steps, &mut state, optimized)? {
                // The order is told in the members as they first were.
                let (proposal, fate) = &mut optimized.proposals[step.place];
                proposal.sizes.iter_mut().zip(&step.proposal.sizes).for_each(|(sizes, new)| sizes.1 = new.1);
                (proposal.order, proposal.proven) =
                    (step.proposal.order, step.proposal.proven && step.limit.is_none());
                *fate = Fate::Rewritten(step.limit);
            }
        }
        let here = Disk.canonical(Path::new("."));
        for (path, new) in self.overlay.0 {
            let tops = [&here]
                .into_iter()
                .filter(|here| here.parent().is_some())
                .chain(self.scope.seen.iter().filter(|top| **top != path));
            let name = tops
                .filter_map(|top| path.strip_prefix(top).ok())
                .next()
                .or(path.file_name().map(Path::new))
                .unwrap_or(&path);
            let old = Disk.read(&path, 0).map_err(|cause| Error::Read { path: path.clone(), cause })?;
            optimized.files.push(Rewritten {
                name: name.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"),
                path,
                old,
                new,
            });
        }
        Ok(())
    }

    /// Takes from `waiting` those that hold none of the others, each with its step or why it has none.
    fn plan(
        &self,
        state: &State,
        waiting: &mut Vec<(usize, Identity)>,
    ) -> Vec<(usize, Result<Step, String>)> {
        let (layouts, mut leaves) = (&state.layouts[0], state.survey.leaves(&state.layouts[0]));
        let only = |identity: &Identity| {
            state.records[0].get(identity).map(Vec::as_slice).and_then(<[_]>::first).copied()
        };
        let movable: HashSet<_> = waiting
            .iter()
            .filter_map(|(_, identity)| only(identity))
            .filter(|id| leaves[id.0 as usize].is_ok())
            .collect();
        let holds_another = |id: RecordId| {
            let (mut open, mut seen) = (vec![id], HashSet::new());
            while let Some(id) = open.pop() {
                open.extend(
                    layouts[id]
                        .fields
                        .iter()
                        .filter_map(|field| field.record)
                        .filter(|&held| seen.insert(held)),
                );
            }
            !seen.is_disjoint(&movable)
        };
        let ready: Vec<_> = waiting
            .extract_if(.., |(_, identity)| {
                !only(identity).is_some_and(|id| movable.contains(&id) && holds_another(id))
            })
            .collect();

        let mut chosen = state.layouts.clone();
        chosen[0].listed = ready.iter().filter_map(|(_, identity)| only(identity)).collect();
        let by_uses = |id: RecordId, member| {
            leaves[id.0 as usize].as_ref().is_ok_and(|leave| leave.pins.contains_key(&member))
        };
        let by_user = |id, member| self.config.pins(&layouts[id], member);
        let by_id = |all: Vec<Proposal>| {
            all.into_iter().map(|proposal| (proposal.record, proposal)).collect::<HashMap<_, _>>()
        };
        let (free, allowed) = (
            by_id(propose(&chosen, &by_user)),
            by_id(propose(&chosen, &|id, member| by_user(id, member) || by_uses(id, member))),
        );

        // Each file's text, and the starts and ends of the edits to it.
        let mut files = HashMap::new();
        let mut step = |place, identity: Identity| {
            if !self.scope.seen.iter().any(|top| identity.0.starts_with(top)) {
                return Err("its uses cannot all be seen from here; give the project's folder, or mark its top with a padmap.toml".to_owned());
            }
            let id = only(&identity).ok_or("no unit of the project is built with it")?;
            let leave = std::mem::replace(
                &mut leaves[id.0 as usize],
                Err(rewrite::Objection::new("it shares its text with another")),
            )
            .map_err(|why| why.to_string())?;
            if state.records[0][&identity].len() > 1 {
                return Err("its file has another of its name and members".to_owned());
            }
            let proposal = allowed.get(&id).ok_or("it is no struct in the project")?.clone();
            let limit = leave
                .pins
                .values()
                .next_back()
                .filter(|_| proposal.sizes != free[&id].sizes)
                .map(ToString::to_string);
            if proposal.saving() == 0 {
                return Err(limit
                    .or(proposal.obstacle.map(str::to_owned))
                    .unwrap_or("as the project now builds it, no order is smaller".to_owned()));
            }
            let read = |path: &PathBuf| {
                self.overlay
                    .read(path, 0)
                    .map(|bytes| rewrite::decoded(&bytes).into_owned())
                    .map_err(|error| error.to_string())
            };
            let (text, edited) =
                files.entry(identity.0.clone()).or_insert_with_key(|path| (read(path), BTreeMap::new()));
            let hidden = proposal.order.iter().min().copied().unwrap_or(0);
            let order: Vec<_> = proposal.order.iter().map(|index| index - hidden).collect();
            let edit = rewrite::reorder(text.as_ref().map_err(String::clone)?, &leave.body, &order)
                .map_err(|why| why.to_string())?;
            if edited.range(..edit.range.end).next_back().is_some_and(|(_, &end)| edit.range.start < end) {
                return Err(
                    "its text holds, or lies in, another that is rewritten; run this again".to_owned()
                );
            }
            let names =
                proposal.order.iter().map(|&index| layouts[id].fields[index as usize].name.clone()).collect();
            edited.insert(edit.range.start, edit.range.end);
            Ok(Step { place, identity, edit, proposal, names, limit })
        };
        ready.into_iter().map(|(place, identity)| (place, step(place, identity))).collect()
    }

    /// Makes those of `steps` after which the project reads as promised, and returns them.
    fn take(
        &mut self,
        steps: Vec<Step>,
        state: &mut State,
        optimized: &mut Optimized,
    ) -> Result<Vec<Step>, Error> {
        let (mut good, mut result, mut trying) = (Vec::new(), None, vec![steps]);
        while let Some(mut some) = trying.pop().filter(|some| !some.is_empty()) {
            let overlay = self.with(good.iter().chain(&some))?;
            let after = self.read(&overlay)?;
            if after.errors <= state.errors && some.iter().all(|step| after.keeps(step)) {
                good.append(&mut some);
                result = Some((overlay, after));
            } else if let [step] = &some[..] {
                let why = "in the new order the program has an error or another size, as when a static assertion fixes the old one";
                optimized.proposals[step.place].1 = Fate::Declined(why.to_owned());
            } else {
                trying.extend([some.split_off(some.len() / 2), some]);
            }
        }
        if let Some((overlay, after)) = result {
            (self.overlay, *state) = (overlay, after);
        }
        Ok(good)
    }

    fn with<'s>(&self, steps: impl Iterator<Item = &'s Step>) -> Result<Overlay, Error> {
        let (mut overlay, mut edits) = (self.overlay.clone(), BTreeMap::<_, Vec<_>>::new());
        steps.for_each(|step| edits.entry(&step.identity.0).or_default().push(step.edit.clone()));
        for (path, edits) in edits {
            let old =
                self.overlay.read(path, 0).map_err(|cause| Error::Read { path: path.clone(), cause })?;
            overlay.0.insert(path.clone(), rewrite::apply(&old, edits));
        }
        Ok(overlay)
    }
}

impl State {
    /// Whether the struct has the promised order and size on every target that has it.
    fn keeps(&self, step: &Step) -> bool {
        let twins = self
            .layouts
            .iter()
            .zip(&self.records)
            .filter_map(|(layouts, records)| Some((layouts, records.get(&step.identity)?)));
        let found = twins.flat_map(|(layouts, ids)| ids.iter().map(move |&id| &layouts[id]));
        let is_ordered = |record: &Record| {
            record.fields.iter().filter(|field| field.role.is_none()).map(|field| &field.name).eq(&step.names)
        };
        found.map(|record| is_ordered(record).then_some(record.size)).eq(step
            .proposal
            .sizes
            .iter()
            .map(|sizes| Some(sizes.1)))
    }
}
