//! Decides which resources of different shaders are one.
//!
//! A resource goes by its variable's name, and a block with none by its members'. Block names do not
//! count, since every shader has an `In` and an `Out`.

use rustc_hash::FxHashSet;

use super::agreement::{self, Difference};
use super::holding::Holding;
use super::survey::Survey;
use super::swap::Swap;
use super::{Draft, Wishes, bind};
use crate::api_names::BIND;
use crate::data::Store;
use crate::diagnostic::error;
use crate::gpu::Usage;
use crate::ir::reflect::Resource;
use crate::{Diagnostic, Error, Result};

/// What compilers call the block in which they gather loose parameters.
const MADE_UP_NAMES: [&str; 4] = ["globalParams", "entryPointParams", "$Globals", "$Global"];

#[derive(Default)]
pub struct Sharing {
    known: Vec<Known>,
    /// Member names that some shader has in two blocks, so that they name no buffer.
    common_members: FxHashSet<String>,
    /// The names that each pass has offered to be bound.
    offered: Vec<(usize, String)>,
    /// The depth image of the draws to each first target.
    pub depths: Vec<(Option<usize>, usize)>,
}

/// A shader's wish for a resource.
#[derive(Clone)]
pub struct Claim {
    module: usize,
    pass: usize,
    owner: String,
    /// What it is shared by; none in a stripped module.
    names: Vec<String>,
    /// Whether those are the members of a block.
    is_anonymous: bool,
    /// The members of a named block.
    members: Vec<String>,
    /// All else that the caller may know it by.
    aliases: Vec<String>,
    block_name: Option<String>,
    binding: Option<(u32, u32)>,
    is_read_only: bool,
    /// The caller's name for it, which takes the place of all its own.
    pub bound: Option<Binding>,
    pub holding: Holding,
    /// For a descriptor array.
    pub count: Option<u64>,
}

#[derive(Clone)]
pub struct Binding {
    pub own: String,
    pub shared: String,
}

struct Known {
    claim: Claim,
    memory: usize,
}

/// Why two claims may be for one resource, the best reason first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Tie {
    /// They must then agree.
    Firm,
    /// They are one only if they agree.
    Loose,
}

impl Claim {
    /// The first of `names` is the one that it is shared by.
    pub fn named(draft: &mut Draft, survey: &Survey, names: &[String], holding: Holding) -> Self {
        let binds = &draft.wishes.passes[survey.pass].bind;
        let bound = binds.iter().rfind(|(own, _)| names.contains(own));
        draft.sharing.offered.extend(names.iter().map(|name| (survey.pass, name.clone())));
        Self {
            module: survey.number,
            pass: survey.pass,
            owner: format!("in {}", survey.label),
            names: names.iter().take(1).cloned().collect(),
            is_anonymous: false,
            members: Vec::new(),
            aliases: names.to_vec(),
            block_name: None,
            binding: None,
            is_read_only: false,
            bound: bound.map(|(own, shared)| Binding { own: own.clone(), shared: shared.clone() }),
            holding,
            count: None,
        }
    }

    /// `views` are the variables of one descriptor.
    pub fn of_descriptor(draft: &mut Draft, survey: &Survey, views: &[&Resource], holding: Holding) -> Self {
        let variables = Vec::from_iter(views.iter().filter_map(|view| variable_name(view)));
        let members = Vec::from_iter(views.iter().flat_map(|view| member_names(view)));
        let own = views.iter().flat_map(|view| bind::names(view)).map(|(name, _)| name);
        // Where a member has the name of another variable, the name means the variable.
        let is_free =
            |member: &&String| survey.resources.iter().all(|other| other.name.as_ref() != Some(member));
        let claim = Self::named(
            draft,
            survey,
            &Vec::from_iter(own.chain(members.iter().filter(is_free).cloned())),
            holding,
        );
        let is_anonymous = variables.is_empty();
        let (names, members) = if is_anonymous { (members, Vec::new()) } else { (variables, members) };
        let is_read_only = views.iter().all(|view| view.is_read_only || !view.may_be_written());
        let (block_name, binding) = (views[0].block_name.clone(), views[0].binding);
        let aliases = Vec::from_iter(claim.aliases.iter().filter(|name| !members.contains(name)).cloned());
        Self { names, is_anonymous, members, aliases, block_name, binding, is_read_only, ..claim }
    }

    pub fn of_array(self, count: Option<u64>) -> Self {
        Self { count, ..self }
    }

    pub fn name(&self) -> String {
        let name =
            self.bound.as_ref().map(|bound| &bound.shared).or(self.names.first()).or(self.aliases.first());
        name.cloned().unwrap_or_default()
    }

    fn own_name(&self) -> String {
        self.bound.as_ref().map_or_else(|| self.name(), |bound| bound.own.clone())
    }

    fn answers_to(&self, shared: &String) -> bool {
        match &self.bound {
            Some(bound) => bound.shared == *shared,
            None => {
                self.names.contains(shared)
                    || self.aliases.contains(shared)
                    || self.members == [shared.clone()]
            }
        }
    }

    fn tie(&self, other: &Self, common_members: &FxHashSet<String>) -> Option<Tie> {
        if self.bound.is_some() || other.bound.is_some() {
            let is_named =
                |one: &Self, by: &Self| by.bound.as_ref().is_some_and(|bound| one.answers_to(&bound.shared));
            return (is_named(self, other) || is_named(other, self)).then_some(Tie::Firm);
        }
        let are_uniform = [self, other].iter().all(|claim| claim.holding.usage == Usage::Uniform);
        let share_a_binding = self.binding.is_some() && self.binding == other.binding;
        let is_a_member = |one: &Self, of: &Self| matches!((&one.names[..], &of.members[..]), ([name], [member]) if name == member && !common_members.contains(member));
        match () {
            _ if self.module == other.module => None,
            // A value reaches every uniform of its name, so these need not be one.
            _ if are_uniform
                && (self.is_anonymous || other.is_anonymous)
                && !self.is_stripped()
                && !other.is_stripped() =>
            {
                None
            }
            _ if self.names.iter().any(|name| other.names.contains(name)) => {
                let are_kept_apart = are_uniform && self.pass == other.pass && !share_a_binding;
                Some(if are_kept_apart { Tie::Loose } else { Tie::Firm })
            }
            _ if share_a_binding && (self.is_stripped() || other.is_stripped()) => Some(Tie::Firm),
            _ if share_a_binding
                && self.pass == other.pass
                && self.block_name.is_some()
                && self.block_name == other.block_name =>
            {
                Some(Tie::Loose)
            }
            _ => (is_a_member(self, other) || is_a_member(other, self)).then_some(Tie::Loose),
        }
    }

    fn is_stripped(&self) -> bool {
        self.names.is_empty()
    }

    /// `held` is what the memory of this claim has come to hold.
    fn difference(&self, held: &Holding, later: &Self) -> Option<Difference> {
        let name = self.name();
        if self.count != later.count {
            let spell = |count: Option<u64>| {
                count.map_or("one resource".to_owned(), |count| format!("an array of {count}"))
            };
            return Some(Difference::new(&name, spell(self.count), spell(later.count)));
        }
        let are_members = [self, later].iter().all(|claim| claim.is_anonymous && claim.bound.is_none());
        let shown = self.block_name.as_ref().filter(|_| are_members && self.names.len() > 1).unwrap_or(&name);
        held.difference(&later.holding, shown, are_members)
    }

    /// For a claim that cannot have the memory that `earlier` has.
    pub fn refusal(&self, earlier: &Self, difference: &Difference) -> Error {
        let name =
            self.names.iter().find(|name| earlier.names.contains(name)).filter(|_| self.bound.is_none());
        let (name, own) =
            (name.cloned().unwrap_or_else(|| self.name()), name.cloned().unwrap_or_else(|| self.own_name()));
        error!(Usage, "`{name}` has two layouts: {}", difference.spell([&earlier.owner, &self.owner]))
            .help(format!("declare it alike in both, or keep them apart with {BIND} {own}=NAME"))
    }
}

fn variable_name(resource: &Resource) -> Option<String> {
    let name = resource.name.as_deref().filter(|name| !MADE_UP_NAMES.contains(name))?;
    Some(name.strip_prefix("entryPointParams.").unwrap_or(name).to_owned())
}

fn member_names(resource: &Resource) -> Vec<String> {
    let Some(crate::ir::layout::Shape::Struct(members)) = resource.layout().map(|layout| &layout.shape)
    else {
        return Vec::new();
    };
    members.iter().filter(|member| member.has_name()).map(|member| member.name.clone()).collect()
}

impl Sharing {
    /// Call it with each shader's resources, before any claim.
    pub fn note_members(&mut self, resources: &[Resource]) {
        let mut seen: FxHashSet<String> = FxHashSet::default();
        self.common_members
            .extend(resources.iter().flat_map(member_names).filter(|name| !seen.insert(name.clone())));
    }

    /// The earlier claims that this one may share with, each with its memory, the likeliest first.
    fn ties(&self, claim: &Claim) -> Vec<(Tie, &Known)> {
        let mut ties = Vec::from_iter(
            self.known
                .iter()
                .filter_map(|known| Some((known.claim.tie(claim, &self.common_members)?, known))),
        );
        ties.sort_by_key(|(tie, _)| *tie);
        ties
    }

    /// For a claim that judges for itself whether it can use a memory.
    pub fn likeliest(&self, claim: &Claim) -> Option<(&Claim, usize)> {
        self.ties(claim).first().map(|(_, known)| (&known.claim, known.memory))
    }

    /// The length of the descriptor array that a claim would share.
    pub fn known_count(&self, claim: &Claim) -> Option<u64> {
        self.likeliest(claim)?.0.count
    }

    /// The memory of an earlier claim for the same resource, which is made to serve this one too.
    pub fn join(&self, store: &mut Store, claim: &Claim) -> Result<Option<usize>> {
        for (tie, known) in self.ties(claim) {
            let elements = match known.claim.count {
                Some(_) => store.memories[known.memory].links.values().copied().collect(),
                None => vec![known.memory],
            };
            let held = Holding::of_memory(store, elements[0]).unwrap_or(known.claim.holding.clone());
            match known.claim.difference(&held, claim) {
                Some(difference) if tie == Tie::Firm => return Err(claim.refusal(&known.claim, &difference)),
                Some(_) => continue,
                None => elements.into_iter().try_for_each(|element| claim.holding.join(store, element))?,
            }
            return Ok(Some(known.memory));
        }
        Ok(None)
    }

    /// Lets later claims share a memory.
    pub fn remember(&mut self, claim: Claim, memory: usize) {
        self.known.push(Known { claim, memory });
    }

    /// Fails if a pass binds a name that it lacks.
    pub fn check_binds(&self, wishes: Wishes) -> Result<()> {
        for (pass, binds) in wishes.passes.iter().map(|pass| &pass.bind).enumerate() {
            let own = Vec::from_iter(self.offered.iter().filter(|(of, _)| *of == pass).map(|(_, name)| name));
            let Some((name, _)) = binds.iter().find(|(name, _)| !own.contains(&name)) else { continue };
            let missing = wishes.in_pass(pass)(error!(
                Usage,
                "{BIND} {name}: no buffer, image or attribute is named `{name}`"
            ));
            return Err(match self.offered.iter().find(|(_, offered)| offered == name) {
                Some((other, _)) => missing
                    .help(format!("pass {other} has one, and {BIND} belongs to the pass that it follows")),
                None => missing.suggest(name, own),
            });
        }
        Ok(())
    }

    /// Of resources that are only read and hold nothing, and that seem meant to be another.
    pub fn doubts(&self, store: &Store, swaps: &[Swap]) -> Vec<Diagnostic> {
        let is_empty = |known: &&Known| {
            let memory = &store.memories[known.memory];
            let is_alone = self
                .known
                .iter()
                .filter(|other| other.memory == known.memory)
                .all(|other| other.claim.is_read_only);
            is_alone
                && memory.bytes.is_empty()
                && memory.links.is_empty()
                && swaps.iter().all(|swap| !swap.memories.contains(&known.memory))
        };
        let doubt = |Known { claim, .. }: &Known| {
            let text = format!("`{}` is read {}, but nothing sets or writes it", claim.name(), claim.owner);
            if claim.bound.is_some() {
                let others = self
                    .known
                    .iter()
                    .filter(|other| !other.claim.is_read_only)
                    .map(|other| other.claim.name());
                return Some(error!(Usage, "{text}").suggest(&claim.name(), others).diagnostic().clone());
            }
            let could_be_meant = |other: &&Claim| {
                let is_buffer = |claim: &Claim| matches!(claim.holding.usage, Usage::Storage);
                let looks_alike = match is_buffer(claim) && is_buffer(other) {
                    true => agreement::of_blocks("", &claim.holding.layout, &other.holding.layout, false)
                        .is_none(),
                    false => {
                        matches!(claim.holding.usage, Usage::Image(_))
                            && claim.holding.difference(&other.holding, "", false).is_none()
                    }
                };
                other.pass < claim.pass && !other.is_read_only && looks_alike
            };
            let meant = self.known.iter().map(|other| &other.claim).rfind(could_be_meant)?;
            let help = format!(
                "if it is `{0}`, which is written {1}, give this pass {BIND} {2}={0}",
                meant.name(),
                meant.owner,
                claim.name()
            );
            Some(Diagnostic::new(text).help(help))
        };
        self.known.iter().filter(is_empty).filter_map(doubt).collect()
    }
}
