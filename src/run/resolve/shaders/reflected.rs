//! All that reflection says of one entry point, with its specialization constants set.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::unset_constants;
use crate::Result;
use crate::api_names::{EACH, SET};
use crate::data::{self, Data, Memory, Rank, Store, last_name};
use crate::diagnostic::{ensure, error};
use crate::gpu::Constants;
use crate::ir::analysis::{ConstantValues, usage};
use crate::ir::interface::Port;
use crate::ir::layout::{Layout, Layouts, Leaf, Shape};
use crate::ir::reflect::{Reflector, Resource, SpecConstant};
use crate::ir::{EntryPoint, Stage};
use crate::run::capture::manifest::CapturedConstant;
use crate::run::launch::Workgroup;
use crate::run::pass::PassShader;
use crate::run::resolve::captured::restore::check_bits;
use crate::run::resolve::{PlanBuilder, option_error};
use crate::spirv::{Id, StorageClass};

pub struct ReflectedShader {
    /// Among the modules of the run.
    pub number: usize,
    pub pass: usize,
    /// How an error speaks of it beside another.
    pub label: String,
    pub shader: PassShader,
    pub entry: EntryPoint,
    pub stage: Stage,
    pub specialization: Specialization,
    pub resources: Vec<Resource>,
    /// Whether resources of different kinds may share a binding by chance.
    pub has_registers: bool,
    pub inputs: Vec<Port>,
    pub outputs: Vec<Port>,
    pub workgroup: Option<Workgroup>,
    /// Once it is bound: the binding of each variable that gets a descriptor, and the memory of each.
    pub binding_of: FxHashMap<Id, u32>,
    pub memory_of: FxHashMap<Id, usize>,
}

pub struct Specialization {
    /// The memory of each `SpecId`.
    pub memories: FxHashMap<u32, usize>,
    /// The `SpecId` and memory of each constant that was set, in rising order.
    pub set: Vec<(u32, usize)>,
    /// These two have only the constants that were set, or that take another's default.
    pub bits: FxHashMap<Id, u64>,
    pub entries: Constants,
}

impl ReflectedShader {
    /// It is one of so many `modules` of its pass.
    pub fn new(
        builder: &mut PlanBuilder,
        pass: usize,
        modules: usize,
        (shader, entry): (PassShader, EntryPoint),
    ) -> Result<Self> {
        let (number, stage) = (builder.pass_of.len(), entry.stage.unwrap_or(Stage::Compute));
        builder.pass_of.push(pass);
        builder.store.scope = 2 * number;
        let reflector = Reflector { shader: shader.get(), entry: &entry };
        let specialization = specialize(builder, pass, &reflector)?;
        let constants = ConstantValues::new(shader.get(), &specialization.bits);
        let workgroup = (stage == Stage::Compute).then(|| workgroup(&reflector, &constants)).transpose()?;
        let ports = |class: StorageClass| reflector.ports(class, &constants);
        let (inputs, outputs) = (ports(StorageClass::Input)?, ports(StorageClass::Output)?);
        let mut layouts = Layouts::new(shader.get(), &constants).of_module(number);
        let resources = reflector.resources(&constants, &mut layouts)?;
        builder.store.pointees.extend(layouts.pointees()?);

        let role = match (builder.asked.passes.len(), modules) {
            (1, _) => format!("the {stage} shader"),
            (_, 1) => format!("pass {pass}"),
            _ => format!("the {stage} shader of pass {pass}"),
        };
        let label = shader.get().name.as_ref().map_or(role.clone(), |file| format!("{role} ({file})"));
        let (has_registers, (binding_of, memory_of)) = (reflector.has_registers(), Default::default());
        Ok(Self {
            number,
            pass,
            label,
            shader,
            entry,
            stage,
            specialization,
            resources,
            has_registers,
            inputs,
            outputs,
            workgroup,
            binding_of,
            memory_of,
        })
    }

    pub fn scope(&self) -> usize {
        2 * self.number
    }

    pub fn scope_of_outputs(&self) -> usize {
        self.scope() + 1
    }

    pub fn reflector(&self) -> Reflector<'_> {
        Reflector { shader: self.shader.get(), entry: &self.entry }
    }

    /// Whether other values of its constants would leave its workgroup and its resources as they are.
    pub fn keeps_its_shape(&self, other_values: &Constants) -> Result<bool> {
        let (reflector, mut bits) = (self.reflector(), self.specialization.bits.clone());
        for constant in reflector.spec_constants() {
            let value = other_values.iter().find(|(spec_id, _)| *spec_id == constant.spec_id);
            bits.extend(value.map(|(_, bytes)| (constant.id, constant.scalar.load_bits(bytes))));
        }
        let constants = ConstantValues::new(reflector.shader, &bits);
        let resources = reflector.resources(&constants, &mut Layouts::new(reflector.shader, &constants))?;
        let shape = |resource: &Resource| (resource.array, resource.layout().map(|layout| layout.size));
        let workgroup = self.workgroup.map(|_| workgroup(&reflector, &constants)).transpose()?;
        Ok(workgroup == self.workgroup && resources.iter().map(shape).eq(self.resources.iter().map(shape)))
    }
}

fn workgroup(reflector: &Reflector, constants: &ConstantValues) -> Result<Workgroup> {
    let Reflector { shader, entry } = *reflector;
    let size = usage::workgroup_size(shader, entry, constants)
        .ok_or_else(|| error!(Malformed, "{entry} has no workgroup size"))?;
    ensure!(!size.contains(&0), Usage, "the workgroup size cannot be 0");
    let variables = usage::variables(shader, entry);
    Ok(Workgroup {
        size,
        shared_bytes: usage::memory_size(shader, &variables, StorageClass::Workgroup, constants),
    })
}

/// These come first, since the sizes of arrays and workgroups may depend on them.
fn specialize(builder: &mut PlanBuilder, pass: usize, reflector: &Reflector) -> Result<Specialization> {
    let mut constants = reflector.spec_constants();
    constants.sort_by_key(|constant| constant.spec_id);
    let (asked, store) = (builder.asked, &mut builder.store);
    let memories = add_constants(store, &constants)?;
    let given = asked.settings().filter(|one| one.from_pass <= pass).map(|one| (SET, one.name, one.data));
    let first_values =
        Vec::from_iter(asked.options.each.iter().map(|(_, series)| Data::from_numbers([series.value(0)])));
    let varied =
        asked.options.each.iter().zip(&first_values).map(|((name, _), data)| (EACH, name.as_str(), data));
    let mut changed: Vec<usize> = Vec::new();
    for (option, name, data) in given.chain(varied) {
        if store.has_name(name) {
            data::set(store, name, data).map_err(option_error(option, name))?;
            changed.push(store.resolve(name)?.memory);
        }
    }
    let captured = reflector.entry.stage.and_then(|stage| asked.captured_shader(pass, stage));
    for constant in captured.iter().flat_map(|shader| &shader.constants) {
        let own = constants.iter().find(|own| own.spec_id == constant.id);
        if let Some(own) = own.filter(|own| !changed.contains(&memories[&own.spec_id])) {
            restore_constant(&mut store.memories[memories[&own.spec_id]], own, constant)?;
            changed.push(memories[&own.spec_id]);
            builder.filled.push(store.whole(memories[&own.spec_id]));
        }
    }
    let mut set = Vec::from_iter(memories.iter().map(|(&spec_id, &memory)| (spec_id, memory)));
    set.retain(|(_, memory)| changed.contains(memory));
    set.sort_unstable();
    let sizes = usage::workgroup_size_constants(reflector.shader, reflector.entry);
    for sharers in constants.chunk_by(|a, b| a.spec_id == b.spec_id) {
        let memory = memories[&sharers[0].spec_id];
        if changed.contains(&memory) {
            continue;
        }
        // A capture has settled the size, and a replay is told if it has another.
        if captured.is_none() {
            builder.warnings.extend(unset_constants::warning(sharers, &sizes));
        }
        if let Some(meant) = unset_constants::common_default(sharers, &sizes)? {
            let leaf = Leaf::Plain(sharers[0].scalar);
            leaf.store(store.memories[memory].room(0, leaf.size())?, meant.default);
            changed.push(memory);
        }
    }
    let bytes = |spec_id: &u32| {
        Some(memories[spec_id])
            .filter(|memory| changed.contains(memory))
            .map(|memory| store.memories[memory].bytes.to_vec())
    };
    let bits =
        |constant: &SpecConstant| Some((constant.id, constant.scalar.load_bits(&bytes(&constant.spec_id)?)));
    Ok(Specialization {
        bits: constants.iter().filter_map(bits).collect(),
        entries: memories.keys().filter_map(|spec_id| Some((*spec_id, bytes(spec_id)?))).collect(),
        memories,
        set,
    })
}

fn restore_constant(memory: &mut Memory, own: &SpecConstant, captured: &CapturedConstant) -> Result<()> {
    if own.scalar.name() != captured.scalar {
        let (id, taken, held) = (own.spec_id, own.scalar.name(), &captured.scalar);
        return Err(error!(Usage, "constant {id} is of type {taken}, but the capture's is of type {held}")
            .help(format!("give it a value with {SET} '#{id}'=VALUE")));
    }
    let leaf = Leaf::Plain(own.scalar);
    check_bits(leaf, captured.bits)
        .map_err(|error| error.within(format_args!("constant {} of the capture", own.spec_id)))?;
    leaf.store(memory.room(0, leaf.size())?, captured.bits);
    Ok(())
}

/// Gives each `SpecId` a memory that holds its default.
fn add_constants(store: &mut Store, constants: &[SpecConstant]) -> Result<FxHashMap<u32, usize>> {
    let mut memories: FxHashMap<u32, usize> = FxHashMap::default();
    for constant in constants {
        let (leaf, numbered) = (Leaf::Plain(constant.scalar), format!("#{}", constant.spec_id));
        if let Entry::Vacant(unseen) = memories.entry(constant.spec_id) {
            let name = constant.name.clone().unwrap_or(numbered.clone());
            let memory = store.add(name, Layout::new(Shape::Leaf(leaf)), None, true)?;
            leaf.store(store.memories[memory].room(0, leaf.size())?, constant.default);
            store.name(numbered, Rank::Variable, memory, None);
            unseen.insert(memory);
        }
        constant
            .name
            .iter()
            .for_each(|name| store.name(name, Rank::Variable, memories[&constant.spec_id], None));
    }
    Ok(memories)
}

/// Compilers put the name of a parameter, or `in.var`, before a member's.
pub fn port_names(port: &Port) -> Vec<(String, Rank)> {
    let short = port.name.as_deref().map(last_name).filter(|short| Some(*short) != port.name.as_deref());
    let ranked = [
        (short.map(str::to_owned), Rank::Member),
        (port.name.clone(), Rank::Variable),
        (Some(format!("input{}", port.location())), Rank::Block),
    ];
    ranked.into_iter().filter_map(|(name, rank)| Some((name?, rank))).collect()
}
