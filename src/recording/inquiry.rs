//! Looks things up in a recording: an invocation's path, an event's twin in another, and the writers behind a read.

use std::collections::BTreeSet;
use std::hash::Hash;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::history::{Address, History, Hit, Memory, Write, texel_offset};
use super::order::{Moment, Origin, Reader, Sequence};
use super::path::{EventId, Path};
use super::{Header, Recording, Who, fragments, sampling};
use crate::passes::record::program::{PLAIN_STRIDE, Role, Space};

/// Of `VkBlendFactor`: the source's alpha, and one less that.
const ALPHA_FACTORS: [i32; 2] = [6, 7];
const ALPHA: u32 = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Spot {
    pub who: Who,
    pub event: EventId,
}

/// An event's site, by its key, and its context.
pub type Identity = (u64, u64);

/// Some scalars of a resource as the run has left it: each one's offset and size. An image's are those of
/// [`Scalars::of_texel`].
pub struct Scalars {
    pub resource: usize,
    pub places: Vec<(u64, u32)>,
    /// Each one's, where it has them as a shader would store them.
    pub bits: Vec<Option<u64>>,
}

impl Scalars {
    pub fn of_texel(at: [u32; 3], channel: u32) -> Option<(u64, u32)> {
        Some((texel_offset(at)? + u64::from(channel * PLAIN_STRIDE), PLAIN_STRIDE))
    }
}

pub struct Inquiry<'a> {
    pub recording: &'a Recording,
    /// The offsets of each recorded invocation's records.
    records: FxHashMap<Who, Vec<u32>>,
    history: History<'a>,
    /// By a scalar's address and size.
    sequences: FxHashMap<(Address, u32), Rc<[Sequence<'a>]>>,
    /// By shader and site. Empty unless the recording is compared with another.
    keys: Vec<Vec<u64>>,
    paths: FxHashMap<Who, Rc<Path<'a>>>,
    identities: FxHashMap<Who, FxHashMap<Identity, EventId>>,
    /// The invocations whose paths were wanted, and whose workgroups were not recorded.
    pub missing: BTreeSet<Who>,
    /// Whether a path that was wanted ends early.
    pub has_met_a_cut: bool,
    /// Of the records of paths, as against those of writes.
    pub path_words: usize,
}

impl<'a> Inquiry<'a> {
    pub fn new(recording: &'a Recording, keys: Vec<Vec<u64>>) -> Self {
        let (mut records, mut history, mut path_words) =
            (FxHashMap::<Who, Vec<u32>>::default(), History::new(recording), 0);
        for (at, who) in recording.records() {
            if recording.chosen.has(&recording.header, who) {
                records.entry(who).or_default().push(at);
                path_words += super::HEAD_WORDS + recording.record(at).map_or(0, |record| record.words.len());
            }
            Write::at(recording, at).into_iter().for_each(|write| history.add(write));
        }
        let (sequences, paths, identities, missing) = Default::default();
        Self {
            recording,
            records,
            history,
            sequences,
            keys,
            paths,
            identities,
            missing,
            has_met_a_cut: false,
            path_words,
        }
    }

    pub fn header(&self) -> &'a Header {
        &self.recording.header
    }

    /// Why no answer about memory would be sure.
    pub fn untraced(&self) -> Option<String> {
        let of_a_write = |write: Write| {
            format!(
                "a store through a pointer that is chosen as the shader runs, at {}",
                write.site().location
            )
        };
        let mut shaders = self.header().shaders.iter();
        shaders
            .find_map(|shader| shader.program.untraced.clone())
            .or_else(|| self.history.unplaced.map(of_a_write))
    }

    /// In their order.
    pub fn invocations(&self) -> Vec<Who> {
        let mut all = Vec::from_iter(self.records.keys().copied());
        all.sort_unstable();
        all
    }

    /// Whether its workgroup was recorded. If not, it is noted as missing.
    pub fn want(&mut self, who: Who) -> bool {
        let is_chosen = self.recording.chosen.has(self.header(), who);
        self.missing.extend((!is_chosen).then_some(who));
        is_chosen
    }

    /// The invocations that are `who` but for their tickets, in the order of those.
    pub fn namesakes(&self, who: Who) -> Vec<Who> {
        if !self.header().shader(who).program.has_tickets {
            return Vec::from_iter(self.records.contains_key(&who).then_some(who));
        }
        let mut all = Vec::from_iter(
            self.records.keys().copied().filter(|other| Who { ticket: who.ticket, ..*other } == who),
        );
        all.sort_unstable();
        all
    }

    /// None if it was not recorded, or never ran.
    pub fn path(&mut self, who: Who) -> Option<Rc<Path<'a>>> {
        if let Some(path) = self.paths.get(&who) {
            return Some(path.clone());
        }
        if !self.want(who) {
            return None;
        }
        self.has_met_a_cut |= self.header().is_cut_short && !self.records.contains_key(&who);
        let path = Rc::new(self.replay(who)?);
        self.has_met_a_cut |= !path.is_whole;
        Some(self.paths.entry(who).or_insert(path).clone())
    }

    /// As [`Self::path`], for one that is wanted only once.
    pub fn replay(&self, who: Who) -> Option<Path<'a>> {
        let (recording, keys) =
            (self.recording, self.keys.get(who.shader as usize).map_or(&[][..], Vec::as_slice));
        let records = self.records.get(&who)?.iter().filter_map(|&at| Some((at, recording.record(at)?)));
        Some(Path::replay(&recording.header.shader(who).program, records, keys))
    }

    /// For one that [`Self::path`] has given.
    pub fn known_path(&self, who: Who) -> Rc<Path<'a>> {
        self.paths[&who].clone()
    }

    pub fn key(&self, who: Who, site: u32) -> u64 {
        self.keys
            .get(who.shader as usize)
            .and_then(|keys| keys.get(site as usize))
            .copied()
            .unwrap_or(site.into())
    }

    /// Whether an invocation's shader has a site with this key.
    pub fn has_site(&self, who: Who, key: u64) -> bool {
        self.keys.get(who.shader as usize).is_some_and(|keys| keys.contains(&key))
    }

    /// Of an event of a path that has been given out.
    pub fn identity(&self, Spot { who, event }: Spot) -> Identity {
        let event = self.paths[&who].event(event);
        (self.key(who, event.site), event.context)
    }

    pub fn find(&mut self, who: Who, identity: Identity) -> Option<Spot> {
        let count = self.path(who)?.events.len() as EventId;
        if !self.identities.contains_key(&who) {
            let all = (0..count).map(|event| (self.identity(Spot { who, event }), event)).collect();
            self.identities.insert(who, all);
        }
        self.identities[&who].get(&identity).map(|&event| Spot { who, event })
    }

    pub fn event_of(&mut self, write: &Write) -> Option<Spot> {
        let path = self.path(write.who)?;
        let event = path.events.partition_point(|event| event.clock.last_write < Some(write.at));
        path.events
            .get(event)
            .filter(|own| own.site == write.listed.site)
            .map(|_| Spot { who: write.who, event: event as EventId })
    }

    pub fn write(&self, at: u32) -> Write<'a> {
        Write::at(self.recording, at).expect("it has been found among the writes")
    }

    fn reader(&self, path: &Path, Spot { who, event }: Spot, bits: Option<u64>) -> Reader {
        let moment = Moment {
            who,
            clock: path.event(event).clock,
            subgroup: path.lane.map_or(0, |[subgroup, _]| subgroup),
        };
        let own_write =
            path.events.get(event as usize + 1).filter(|_| path.site(event).role == Role::AtomicRead);
        Reader { moment: Some(moment), bits, own_write: own_write.and_then(|next| next.clock.last_write) }
    }

    /// Of a scalar that a read has given. None if it lies outside all memory.
    pub fn origin_of_read(&mut self, path: &Path, spot: Spot, scalar: u32) -> Option<Origin<'a>> {
        let pointer = path
            .pointer(spot.event)
            .filter(|pointer| pointer.is_inside || path.space(spot.event) != Some(Space::Image))?;
        let start =
            Address::of(self.header(), spot.who, pointer.variable, pointer.descriptor, pointer.offset)?;
        let is_a_texel = path.space(spot.event) == Some(Space::Image);
        let Some((address, size)) = start.of_scalar(path.program, pointer.ty, scalar) else {
            // A channel that the format lacks is a constant.
            return is_a_texel.then(Origin::default);
        };
        let bits = path
            .cell(path.value_cells(spot.event).nth(scalar as usize)?)
            .bits
            .filter(|_| !is_a_texel || path.site(spot.event).role == Role::AtomicRead);
        Some(self.origin(address, size, self.reader(path, spot, bits)))
    }

    /// Whether any shader of the run has written to the image of a sample.
    pub fn is_sampled_image_written(&self, path: &Path, spot: Spot) -> bool {
        let address = path
            .pointer(spot.event)
            .and_then(|own| Address::of(self.header(), spot.who, own.variable, own.descriptor, 0));
        address.is_some_and(|address| self.history.is_written(address.memory))
    }

    /// The texels of a sample, each with the origin of one channel. None where they cannot be told.
    pub fn origins_of_sample(
        &mut self,
        path: &Path,
        spot: Spot,
        channel: u32,
    ) -> Option<Vec<([u32; 3], Origin<'a>)>> {
        let (header, site, pointer) = (self.header(), path.site(spot.event), path.pointer(spot.event)?);
        let descriptor = |pointer: &super::path::Pointer| {
            header
                .shader(spot.who)
                .descriptors
                .get(pointer.variable as usize)?
                .get(pointer.descriptor as usize)
                .copied()
        };
        let resource =
            descriptor(pointer)?.resource.filter(|_| site.role == Role::Sample { is_plain: true })?;
        let sampler = descriptor(path.pointers.get(path.event(spot.event).number as usize)?)?.sampler?;
        let coordinates =
            path.operand_cells(spot.event).map(|cell| Some(f32::from_bits(path.cell(cell).bits? as u32)));
        let image = header.resources[header.in_step(spot.who.step, resource)].image?;
        let texels = sampling::footprint(image, sampler, &coordinates.collect::<Option<Vec<f32>>>()?)?;
        let reader = self.reader(path, spot, None);
        let with_origin = |texel: [u32; 3]| {
            let (offset, size) = Scalars::of_texel(texel, channel)?;
            Some((
                texel,
                self.origin(Address::in_resource(header, spot.who.step, resource, offset)?, size, reader),
            ))
        };
        Some(texels.into_iter().filter_map(with_origin).collect())
    }

    /// Of one of the scalars that the run has left.
    pub fn origin_of_result(&mut self, scalars: &Scalars, number: usize) -> Origin<'a> {
        let ((offset, size), bits) = (scalars.places[number], scalars.bits[number]);
        match Address::in_resource(self.header(), self.header().steps, scalars.resource, offset) {
            Some(address) => self.origin(address, size, Reader { moment: None, bits, own_write: None }),
            None => Origin { may_be_first: true, ..Origin::default() },
        }
    }

    /// One for all of a scalar's bytes, or one for each where writes of other sizes have given them.
    fn sequences(&mut self, address: Address, size: u32) -> Rc<[Sequence<'a>]> {
        if let Some(known) = self.sequences.get(&(address, size)) {
            return known.clone();
        }
        let (header, mut hits) = (self.header(), self.history.hits(address, size));
        hits.retain(|hit| hit.write.site().role != Role::Attachment || self.reaches_its_target(hit));
        let has_its_size = |hit: &Hit| {
            hit.write
                .program
                .scalar_at(hit.write.listed.ty, hit.scalar)
                .is_some_and(|(own, _)| own.size() == size)
        };
        let is_whole =
            hits.iter().all(|hit| hit.bytes.count_ones() == size && (address.is_plain || has_its_size(hit)));
        let of_byte = |byte: u32| {
            Sequence::new(header, hits.iter().filter(|hit| hit.bytes >> byte & 1 == 1).copied().collect())
        };
        let all: Rc<[Sequence]> =
            (0..if is_whole { 1 } else { size.max(2) }).map(|byte| of_byte(byte.min(size - 1))).collect();
        self.sequences.entry((address, size)).or_insert(all).clone()
    }

    fn origin(&mut self, address: Address, size: u32, reader: Reader) -> Origin<'a> {
        let (header, sequences) = (self.header(), self.sequences(address, size));
        let until = reader.moment.map_or((u32::MAX, u32::MAX), |moment| moment.who.dispatch());
        let cleared = match address.memory {
            Memory::Resource(resource) => fragments::last_clear(header, resource, until),
            Memory::Shared { .. } => None,
        };
        let (reader, mut origin) =
            (Reader { bits: reader.bits.filter(|_| sequences.len() == 1), ..reader }, Origin::default());
        for part in sequences.iter().map(|sequence| sequence.origin(header, reader, cleared)) {
            origin.stores.extend(part.stores);
            origin.updates.extend(part.updates);
            origin.may_be_first |= part.may_be_first;
            origin.is_raced |= part.is_raced;
        }
        let weighs_by_alpha = |hit: &&Hit| {
            fragments::blend_of(header, &hit.write)
                .is_some_and(|blend| blend.color[..2].iter().any(|factor| ALPHA_FACTORS.contains(factor)))
        };
        let has_alpha = |hit: &&Hit| hit.write.program.ty(hit.write.listed.ty).scalars > ALPHA;
        origin.updates.extend(Vec::from_iter(
            origin
                .updates
                .iter()
                .filter(weighs_by_alpha)
                .filter(has_alpha)
                .map(|&hit| Hit { scalar: ALPHA, ..hit }),
        ));
        origin
    }

    fn reaches_its_target(&mut self, hit: &Hit) -> bool {
        let (header, who) = (self.header(), hit.write.who);
        let Some(draw) = header.draw(header.shader(who)) else { return true };
        let is_written = match fragments::blend_of(header, &hit.write) {
            Some(blend) => blend.write_mask.checked_shr(hit.scalar).is_some_and(|mask| mask & 1 == 1),
            None => {
                hit.write.space() != Some(Space::Attachment(None))
                    || (draw.state.depth_test && draw.state.depth_write)
            }
        };
        let pixel = texel_offset(header.id_of(who)).zip(draw.depth);
        let Some(address) =
            pixel.and_then(|(offset, depth)| Address::in_resource(header, who.step, depth, offset))
        else {
            return is_written;
        };
        let of_fragments = self
            .history
            .hits(address, PLAIN_STRIDE)
            .into_iter()
            .filter(|one| one.write.site().role == Role::Attachment);
        let depths =
            of_fragments.filter_map(|one| Some((one.write.who, f32::from_bits(one.write.bits(0)? as u32))));
        is_written && fragments::passing(self.recording, depths.collect()).contains(&who)
    }
}

/// Each key with its values, which are sorted and stand once. The keys are in the order in which they first come.
pub fn grouped<K: Copy + Eq + Hash>(pairs: impl IntoIterator<Item = (K, u32)>) -> Vec<(K, Vec<u32>)> {
    let (mut groups, mut places) = (Vec::<(K, Vec<u32>)>::new(), FxHashMap::<K, usize>::default());
    for (key, value) in pairs {
        let place = *places.entry(key).or_insert_with(|| {
            groups.push((key, Vec::new()));
            groups.len() - 1
        });
        groups[place].1.push(value);
    }
    for (_, values) in &mut groups {
        values.sort_unstable();
        values.dedup();
    }
    groups
}
