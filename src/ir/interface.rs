//! An entry point's inputs and outputs, and the locations that they take.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::analysis::{ConstantValues, usage};
use super::layout::{Layout, Leaf, Member, Shape};
use super::parts::TypeInfo;
use super::reflect::Reflector;
use crate::Result;
use crate::diagnostic::error;
use crate::format::Scalar;
use crate::spirv::{Decoration, Id, StorageClass};

/// More locations than any device has.
const MOST_LOCATIONS: u32 = 256;
pub const LOCATION_BYTES: u64 = 16;
const COMPONENT_BYTES: u64 = 4;

/// A variable of an interface.
pub struct Port {
    pub variable: Id,
    /// Of one vertex.
    pub ty: Id,
    pub name: Option<String>,
    pub is_used: bool,
    /// Never empty.
    pub slots: Vec<Slot>,
    /// As if all locations lay in one buffer, in which this starts at `offset`.
    pub layout: Arc<Layout>,
    pub offset: u64,
}

/// A scalar or a vector of a port.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Slot {
    pub location: u32,
    pub component: u32,
    pub scalar: Scalar,
    pub count: u32,
}

/// What one location holds, of all the ports that share it.
#[derive(Clone, Debug)]
pub struct Varying {
    pub name: Option<String>,
    pub scalar: Scalar,
    pub count: u32,
}

impl Port {
    pub fn location(&self) -> u32 {
        self.slots[0].location
    }
}

pub fn by_location(ports: &[Port]) -> BTreeMap<u32, Varying> {
    let mut varyings: BTreeMap<u32, Varying> = BTreeMap::new();
    for port in ports {
        for &Slot { location, component, scalar, count } in &port.slots {
            let count = count.saturating_add(component).clamp(1, 4);
            let held = varyings.entry(location).or_insert(Varying { name: port.name.clone(), scalar, count });
            held.count = held.count.max(count);
        }
    }
    varyings
}

impl Reflector<'_> {
    /// The inputs or the outputs, less the built-in ones.
    pub fn ports(&self, class: StorageClass, constants: &ConstantValues) -> Result<Vec<Port>> {
        let Self { shader, entry } = *self;
        let (annotations, used) = (&shader.annotations, usage::variables(shader, entry));
        let mut ports = Vec::new();
        for &variable in shader.entries.interface(entry) {
            let (name, mut ty) = (annotations.name(variable), shader.types().pointee_of(variable));
            let get = |decoration: Decoration| annotations.get(variable, decoration);
            if shader.types().class_of(variable) != Some(class) || get(Decoration::Index).unwrap_or(0) != 0 {
                continue;
            }
            if get(Decoration::PerVertexKHR).is_some() {
                ty = shader.types().child(ty, 0);
            }
            let Some(location) = get(Decoration::Location).or(annotations.get((ty, 0), Decoration::Location))
            else {
                continue;
            };
            let mut walk =
                LocationAssigner { reflector: self, constants, location, visits: 0, slots: Vec::new() };
            let placed = walk.place(ty, get(Decoration::Component).unwrap_or(0));
            let (offset, layout) = placed.ok_or_else(|| {
                error!(Limit, "`{}` is past the device's limit on locations", name.unwrap_or("a varying"))
            })?;
            if let Some(Slot { count, .. }) = walk.slots.iter().find(|slot| !(1..=4).contains(&slot.count)) {
                let name = name.unwrap_or("a varying");
                return Err(error!(
                    Malformed,
                    "`{name}` has {count} components, and a location holds 1 to 4"
                ));
            }
            if !walk.slots.is_empty() {
                let is_used = used.iter().any(|one| one.id == variable);
                ports.push(Port {
                    variable,
                    ty,
                    name: name.map(str::to_owned),
                    is_used,
                    slots: walk.slots,
                    layout,
                    offset,
                });
            }
        }
        Ok(ports)
    }
}

/// Gives the parts of a type their locations, in order.
struct LocationAssigner<'a> {
    reflector: &'a Reflector<'a>,
    constants: &'a ConstantValues,
    location: u32,
    visits: u32,
    slots: Vec<Slot>,
}

impl LocationAssigner<'_> {
    /// The type's offset and layout, unless it takes too many locations.
    fn place(&mut self, ty: Id, component: u32) -> Option<(u64, Arc<Layout>)> {
        let types = self.reflector.shader.types();
        self.visits += 1;
        if self.location >= MOST_LOCATIONS || self.visits > 16 * MOST_LOCATIONS {
            return None;
        }
        if let Some((scalar, count)) = types.shape(ty) {
            return Some(self.place_vector(Slot {
                location: self.location,
                component: component.min(3),
                scalar,
                count,
            }));
        }
        let count = match types.info(ty) {
            TypeInfo::Struct(members) => return self.place_members(ty, members),
            TypeInfo::Array { length, .. } => self.constants.scalar(length),
            _ => types.child_count(ty),
        };
        let count = count.filter(|count| (1..=MOST_LOCATIONS.into()).contains(count))?;
        let first_location = self.location;
        let (offset, element) = self.place(types.child(ty, 0), component)?;
        let stride = u64::from(self.location.saturating_sub(first_location).max(1)) * LOCATION_BYTES;
        (1..count).try_for_each(|_| self.place(types.child(ty, 0), component).map(drop))?;
        Some((offset, Layout::array(element, Some(count), stride)))
    }

    fn place_vector(&mut self, slot: Slot) -> (u64, Arc<Layout>) {
        let offset = u64::from(slot.location) * LOCATION_BYTES + u64::from(slot.component) * COMPONENT_BYTES;
        self.slots.push(slot);
        self.location += 1 + u32::from(slot.scalar.size() == 8 && slot.count > 2);
        (offset, vector(slot.scalar, slot.count))
    }

    fn place_members(&mut self, ty: Id, types: &[Id]) -> Option<(u64, Arc<Layout>)> {
        let annotations = &self.reflector.shader.annotations;
        let mut members: Vec<Member> = Vec::new();
        for (index, &member) in types.iter().enumerate() {
            self.location = annotations.get((ty, index), Decoration::Location).unwrap_or(self.location);
            let component = annotations.get((ty, index), Decoration::Component).unwrap_or(0);
            let (offset, layout) = self.place(member, component)?;
            let name = annotations.name((ty, index)).map_or(index.to_string(), str::to_owned);
            members.push(Member { name, offset, layout });
        }
        let start = members.iter().map(|member| member.offset).min().unwrap_or(0);
        members.iter_mut().for_each(|member| member.offset -= start);
        Some((start, Layout::new(Shape::Struct(members))))
    }
}

/// Tightly packed. One of a single component is a scalar.
pub fn vector(scalar: Scalar, count: u32) -> Arc<Layout> {
    let leaf = Layout::new(Shape::Leaf(Leaf::Plain(scalar)));
    if count == 1 { leaf } else { Layout::array(leaf, Some(count.into()), scalar.size().into()) }
}
