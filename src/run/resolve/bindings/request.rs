//! A shader's request for a resource, and when two such requests are for the same one.
//!
//! A resource goes by its variable's name, and a block with none by its members'. Block names do not
//! count, since every shader has an `In` and an `Out`. Requests for one resource must agree, or it is an error.

use rustc_hash::FxHashSet;

use super::bind;
use super::resource_type::ResourceType;
use crate::Error;
use crate::api_names::BIND;
use crate::diagnostic::error;
use crate::ir::layout::Shape;
use crate::ir::reflect::{Resource, ResourceKind};
use crate::run::resolve::agreement::{self, Difference};
use crate::run::resolve::shaders::reflected::ReflectedShader;
use crate::run::resolve::{PlanBuilder, RunRequest};
use crate::vulkan::resources::Usage;

/// What compilers call the block in which they gather loose parameters.
const MADE_UP_NAMES: [&str; 4] = ["globalParams", "entryPointParams", "$Globals", "$Global"];

/// The names of a run's storage buffers. Uniforms that have one are that buffer, even before its pass.
#[derive(Default)]
pub struct StorageNames {
    /// With those that the caller has bound to.
    own: FxHashSet<String>,
    only_members: FxHashSet<String>,
}

impl StorageNames {
    pub fn new<'a>(asked: RunRequest, reflected_shaders: impl Iterator<Item = &'a ReflectedShader>) -> Self {
        let mut names = Self::default();
        names.own.extend(asked.passes.iter().flat_map(|pass| &pass.bind).map(|(_, shared)| shared.clone()));
        let is_storage =
            |one: &&Resource| one.is_used && matches!(one.kind, ResourceKind::Buffer { storage: true, .. });
        for buffer in reflected_shaders.flat_map(|reflected| &reflected.resources).filter(is_storage) {
            let members = member_names(buffer);
            names.only_members.extend(members.first().filter(|_| members.len() == 1).cloned());
            names.own.extend(variable_name(buffer).map_or(members, |name| vec![name]));
        }
        names
    }
}

#[derive(Clone)]
pub struct BindingRequest {
    module: usize,
    pub pass: usize,
    /// Such as "in pass 0".
    pub owner: String,
    /// What it is shared by; none in a stripped module.
    names: Vec<String>,
    /// Whether those are the members of a block.
    is_anonymous: bool,
    /// The members of a named block.
    members: Vec<String>,
    /// Its only member, unless another resource of its shader has that name too.
    only_member: Option<String>,
    /// All else that the caller may know it by.
    aliases: Vec<String>,
    block_name: Option<String>,
    binding: Option<(u32, u32)>,
    pub is_read_only: bool,
    /// Whether its language indexes a matrix by rows, as HLSL and Slang do.
    indexes_rows: bool,
    /// The caller's name for it, which takes the place of all its own.
    pub bound: Option<Rebinding>,
    pub resource_type: ResourceType,
    /// For a descriptor array.
    pub count: Option<u64>,
    /// Its resource in the capture that the run is made from. That outranks every name.
    pub captured: Option<usize>,
}

#[derive(Clone)]
pub struct Rebinding {
    pub own: String,
    pub shared: String,
}

impl BindingRequest {
    /// The first of `names` is the one that it is shared by.
    pub fn named(
        builder: &mut PlanBuilder,
        reflected: &ReflectedShader,
        names: &[String],
        resource_type: ResourceType,
    ) -> Self {
        let binds = &builder.asked.passes[reflected.pass].bind;
        let bound = binds.iter().rfind(|(own, _)| names.contains(own));
        builder.sharing.offered.extend(names.iter().map(|name| (reflected.pass, name.clone())));
        Self {
            module: reflected.number,
            pass: reflected.pass,
            owner: format!("in {}", reflected.label),
            names: names.iter().take(1).cloned().collect(),
            is_anonymous: false,
            members: Vec::new(),
            only_member: None,
            aliases: names.to_vec(),
            block_name: None,
            binding: None,
            is_read_only: false,
            indexes_rows: reflected.has_registers,
            bound: bound.map(|(own, shared)| Rebinding { own: own.clone(), shared: shared.clone() }),
            resource_type,
            count: None,
            captured: None,
        }
    }

    /// `views` are the variables of one descriptor.
    pub fn of_descriptor(
        builder: &mut PlanBuilder,
        reflected: &ReflectedShader,
        views: &[&Resource],
        resource_type: ResourceType,
    ) -> Self {
        let variables = Vec::from_iter(views.iter().filter_map(|view| variable_name(view)));
        let members = Vec::from_iter(views.iter().flat_map(|view| member_names(view)));
        let own = views.iter().flat_map(|view| bind::names(view)).map(|(name, _)| name);
        // A name that another resource has too cannot bind this one.
        let is_another = |other: &&Resource| views.iter().all(|view| view.variable != other.variable);
        let is_free = |member: &&String| {
            let has_it = |other: &Resource| {
                other.name.as_ref() == Some(member) || (other.is_used && member_names(other).contains(member))
            };
            !reflected.resources.iter().filter(is_another).any(has_it)
        };
        let request = Self::named(
            builder,
            reflected,
            &Vec::from_iter(own.chain(members.iter().filter(is_free).cloned())),
            resource_type,
        );
        let only_member = members.first().filter(|member| members.len() == 1 && is_free(member)).cloned();
        let is_anonymous = variables.is_empty();
        let (names, members) = if is_anonymous { (members, Vec::new()) } else { (variables, members) };
        let is_read_only = views.iter().all(|view| view.is_read_only || !view.may_be_written());
        let (block_name, binding) = (views[0].block_name.clone(), views[0].binding);
        let aliases = Vec::from_iter(request.aliases.iter().filter(|name| !members.contains(name)).cloned());
        Self {
            names,
            is_anonymous,
            members,
            only_member,
            aliases,
            block_name,
            binding,
            is_read_only,
            ..request
        }
    }

    pub fn of_captured(self, captured: Option<usize>) -> Self {
        Self { captured, ..self }
    }

    pub fn of_array(self, count: Option<u64>) -> Self {
        Self { count, ..self }
    }

    pub fn name(&self) -> String {
        let name =
            self.bound.as_ref().map(|bound| &bound.shared).or(self.names.first()).or(self.aliases.first());
        name.cloned().unwrap_or_default()
    }

    pub fn own_name(&self) -> String {
        self.bound.as_ref().map_or_else(|| self.name(), |bound| bound.own.clone())
    }

    fn answers_to(&self, shared: &String) -> bool {
        match &self.bound {
            Some(bound) => bound.shared == *shared,
            None => {
                self.names.contains(shared)
                    || self.aliases.contains(shared)
                    || self.only_member.as_ref() == Some(shared)
            }
        }
    }

    /// The first rule that applies decides: the caller's name, a stripped module's binding, then own names.
    pub fn is_for_the_same(&self, other: &Self, storage: &StorageNames) -> bool {
        let either = |holds: fn(&Self, &Self) -> bool| holds(self, other) || holds(other, self);
        if self.bound.is_some() || other.bound.is_some() {
            return either(|one, by| by.bound.as_ref().is_some_and(|bound| one.answers_to(&bound.shared)));
        }
        if self.module == other.module {
            return false;
        }
        if self.is_stripped() || other.is_stripped() {
            return self.has_the_binding_of(other);
        }
        if self.resource_type.usage == Usage::Uniform && other.resource_type.usage == Usage::Uniform {
            return self.is_stored_with(other, storage) || self.is_the_uniform_block_of(other);
        }
        self.has_a_name_of(other) || self.is_in_a_draw_with(other) || either(Self::is_named_by_its_member)
    }

    fn has_a_name_of(&self, other: &Self) -> bool {
        self.names.iter().any(|name| other.names.contains(name))
    }

    fn has_the_binding_of(&self, other: &Self) -> bool {
        self.binding.is_some() && self.binding == other.binding
    }

    /// Two stages may give one block two instance names.
    fn is_in_a_draw_with(&self, other: &Self) -> bool {
        let have_one_block_name = self.block_name.is_some() && self.block_name == other.block_name;
        self.pass == other.pass && self.has_the_binding_of(other) && have_one_block_name
    }

    /// Whether both are uniforms that some pass has as a storage buffer.
    fn is_stored_with(&self, other: &Self, storage: &StorageNames) -> bool {
        self.names.iter().any(|name| other.names.contains(name) && storage.own.contains(name))
            || (self.names == other.names
                && matches!(&self.names[..], [only] if storage.only_members.contains(only)))
    }

    /// A value reaches every uniform of its name, so uniforms that are not one block lose nothing.
    fn is_the_uniform_block_of(&self, other: &Self) -> bool {
        let are_alike = self.resource_type.difference(&other.resource_type, "", false).is_none();
        let have_other_members = self.members.iter().zip(&other.members).any(|(own, theirs)| own != theirs);
        let are_namesakes = self.is_in_a_draw_with(other)
            || (self.has_a_name_of(other) && (self.has_the_binding_of(other) || self.pass != other.pass));
        let are_apart = self.is_anonymous || other.is_anonymous || (are_alike && have_other_members);
        are_namesakes && !are_apart
    }

    /// Whether `other` goes by the name of its only member, which its shader has in another block too.
    pub fn is_one_of_several_for(&self, other: &Self) -> bool {
        self.bound.is_none()
            && other.bound.is_none()
            && self.only_member.is_none()
            && !self.has_a_name_of(other)
            && !self.is_in_a_draw_with(other)
            && matches!(&self.members[..], [only] if other.names.contains(only))
    }

    /// Whether it is a named block whose only member has the name of another buffer. Uniforms and
    /// storage are one only if that name is all that either holds: many a `count` is no other's.
    fn is_named_by_its_member(&self, other: &Self) -> bool {
        let could_be_one = match (self.resource_type.usage, other.resource_type.usage) {
            (Usage::Storage, Usage::Uniform) | (Usage::Uniform, Usage::Storage) => other.names.len() == 1,
            (Usage::Storage, Usage::Storage | Usage::Pointee | Usage::Vertices) => true,
            _ => false,
        };
        could_be_one
            && !self.is_anonymous
            && self.only_member.as_ref().is_some_and(|member| other.names.contains(member))
    }

    /// Whether they are blocks that each have a name, and not the same.
    pub fn is_named_apart_from(&self, other: &Self) -> bool {
        let is_a_named_block =
            |one: &Self| one.bound.is_none() && !one.is_anonymous && one.only_member.is_some();
        is_a_named_block(self)
            && is_a_named_block(other)
            && self.pass != other.pass
            && self.names != other.names
            && !self.is_named_by_its_member(other)
            && !other.is_named_by_its_member(self)
    }

    fn is_stripped(&self) -> bool {
        self.names.is_empty()
    }

    /// `held` is what the memory of this request has come to hold.
    pub fn difference(&self, held: &ResourceType, later: &Self) -> Option<Difference> {
        let name = self.name();
        if self.count != later.count {
            let spell = |count: Option<u64>| {
                count.map_or("one resource".to_owned(), |count| format!("an array of {count}"))
            };
            return Some(Difference::new(&name, spell(self.count), spell(later.count)));
        }
        if later.captured.is_some() {
            return held.difference(&later.resource_type, &name, false);
        }
        let parts = [(self, later), (later, self)].map(|(one, other)| one.part_meant_by(other));
        let offsets = parts.each_ref().map(|part| part.as_ref().map_or(0, |part| part.1));
        let members = [self, later].map(|request| agreement::members(&request.resource_type.layout).len());
        // A member stands for its block where the other names a whole one that is like it.
        let are_whole_blocks = parts.contains(&None) && members[0] == members[1];
        let first_part = parts.iter().flatten().next();
        if let Some((name, _)) = first_part.filter(|_| offsets[0] != offsets[1] && !are_whole_blocks) {
            let [own, mut theirs] = offsets.map(|offset| format!("at byte {offset} of its block"));
            if let Some((other_name, _)) = parts[1].as_ref().filter(|(other_name, _)| other_name != name) {
                theirs = format!("`{other_name}` is {theirs}");
            }
            return Some(Difference::new(name, own, theirs));
        }
        let are_members = [self, later].iter().all(|request| request.is_anonymous && request.bound.is_none());
        let shown = self.block_name.as_ref().filter(|_| are_members && self.names.len() > 1).unwrap_or(&name);
        let of_matrix_orders = || {
            let difference =
                agreement::of_matrix_orders(shown, &self.resource_type.layout, &later.resource_type.layout);
            difference.filter(|_| self.indexes_rows == later.indexes_rows)
        };
        held.difference(&later.resource_type, shown, are_members).or_else(of_matrix_orders)
    }

    /// The name and the offset of the member that matches it to `other`; none if the whole block does.
    fn part_meant_by(&self, other: &Self) -> Option<(String, u64)> {
        let names = match (&self.bound, &other.bound) {
            (Some(bound), _) => std::slice::from_ref(&bound.own),
            _ if !self.is_anonymous => return None,
            (None, Some(bound)) => std::slice::from_ref(&bound.shared),
            (None, None) if other.is_anonymous => return None,
            (None, None) if self.names.iter().any(|name| other.names.contains(name)) => &other.names,
            (None, None) => other.only_member.as_slice(),
        };
        let member = agreement::members(&self.resource_type.layout)
            .into_iter()
            .find(|member| names.contains(&member.name))?;
        Some((member.name, member.offset))
    }

    /// For a request that cannot have the memory that `earlier` has.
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
    let Some(Shape::Struct(members)) = resource.layout().map(|layout| &layout.shape) else {
        return Vec::new();
    };
    members.iter().filter(|member| member.has_name()).map(|member| member.name.clone()).collect()
}
