//! The server, which evaluates 32 trees at once, one in each group of slots.
//!
//! For each place in a tree, it gathers the groups of the query that answer those 32 tests. A tree's
//! value is the sum, over the paths through its upper half, of the path's indicator times the value
//! of the subtree there. Halving like this takes `⌈log₂ depth⌉` products in a row.

use std::collections::{BTreeSet, HashMap};
use std::io::{Read, Write};

use anyhow::Result;
use rayon::prelude::*;
use ringmill::Device;
use ringmill::bfv::{
    Ciphertext, CiphertextBatch, Context, Plaintext, PreparedPlaintext, PublicKey, RelinKey,
    RotationKeys,
};

use crate::model::{Model, Node};
use crate::task::{CHUNK, GIANT, GROUPS, ROW, Task};

pub struct Server<'a> {
    task: &'a Task,
    context: Context,
    public_key: PublicKey,
    relin_key: RelinKey,
    rotation_keys: RotationKeys,
    /// Ones in one group, for each group.
    masks: Vec<PreparedPlaintext>,
    depth: u32,
    /// For each ciphertext of a reply: where its groups start, and the trees that add to them.
    outputs: Vec<([i64; GROUPS], Vec<Forest>)>,
}

/// A tree for each group, filled out to the full depth. Place `p` has the children `2p` and `2p + 1`.
struct Forest {
    /// What adds up to 1 where a sample goes to the first child, for each place from 1.
    tests: Vec<Vec<Move>>,
    leaves: Vec<[i64; GROUPS]>,
}

/// Brings a group of the query to its tree: a baby step, a mask, giant steps and perhaps a swap.
struct Move {
    feature: usize,
    baby: usize,
    mask: usize,
    giants: usize,
    swaps: bool,
}

/// One chunk of a query, by feature and baby step.
type Rotated = HashMap<(usize, usize), Ciphertext>;

impl<'a> Server<'a> {
    pub fn new(
        model: &Model,
        task: &'a Task,
        mut keys: impl Read,
        device: &Device,
    ) -> Result<Self> {
        let context = Context::new(&task.params()?, device)?;
        let mask = |one| context.prepare(&by_group(&context, |group| (group == one).into())?);
        Ok(Self {
            task,
            public_key: PublicKey::read_from(&context, &mut keys)?,
            relin_key: RelinKey::read_from(&context, &mut keys)?,
            rotation_keys: RotationKeys::read_from(&context, &mut keys)?,
            masks: (0..GROUPS).into_par_iter().map(mask).collect::<Result<_, _>>()?,
            depth: model.depth(),
            outputs: (0..task.scores)
                .step_by(GROUPS)
                .map(|first| plant(model, task, first))
                .collect(),
            context,
        })
    }

    pub fn score(&self, mut query: impl Read, mut out: impl Write) -> Result<()> {
        let samples = self.task.read_header("query", &mut query)?;
        self.task.write_header("reply", samples, &mut out)?;
        for _ in 0..samples.div_ceil(CHUNK) {
            let chunk = Chunk::read(self, &mut query)?;
            let totals = self.outputs.iter().map(|(base, forests)| chunk.total(base, forests));
            let totals = CiphertextBatch::new(&totals.collect::<Result<Vec<_>>>()?)?;
            totals.flood(&self.public_key)?.shrink()?.write_to(&mut out)?;
        }
        Ok(())
    }
}

fn by_group(context: &Context, value: impl Fn(usize) -> i64) -> ringmill::Result<Plaintext> {
    let t = context.params().plain_modulus() as i64;
    let values = Vec::from_iter((0..GROUPS).map(|group| [value(group).rem_euclid(t); CHUNK]));
    context.encode_slots(values.as_flattened())
}

/// Deals out the trees of the scores from `first` on, each to a group of its score.
fn plant(model: &Model, task: &Task, first: usize) -> ([i64; GROUPS], Vec<Forest>) {
    let (mut base, mut forests) = ([0; GROUPS], Vec::new());
    let (period, leaves) = (task.period(), 1 << model.depth());
    for score in first..task.scores.min(first + GROUPS) {
        base[score - first] = units(task, model.base[score]);
        for (index, tree) in model.trees_of(score).enumerate() {
            let at = index * period + score - first;
            if at / GROUPS == forests.len() {
                let tests = (0..leaves).map(|_| Vec::new()).collect();
                forests.push(Forest { tests, leaves: vec![[0; GROUPS]; leaves] });
            }
            forests[at / GROUPS].put(task, tree, 1, at % GROUPS);
        }
    }
    (base, forests)
}

fn units(task: &Task, score: f32) -> i64 {
    (f64::from(score) * task.scale()).round() as i64
}

impl Forest {
    fn put(&mut self, task: &Task, node: &Node, place: usize, group: usize) {
        let children = match (node, place.checked_sub(self.leaves.len())) {
            (Node::Leaf(value), Some(leaf)) => {
                return self.leaves[leaf][group] = units(task, *value);
            }
            (Node::Leaf(_), None) => [node; 2],
            (Node::Split { feature, threshold, default, children }, _) => {
                let below =
                    (0..GROUPS as u8).filter(|&level| task.value(level) < *threshold).count();
                // No group holds "below every level", but that is "below none" with the children swapped.
                let (first, level) = (below / GROUPS, below % GROUPS);
                let sources = [(level > 0).then_some(level), (*default == first).then_some(0)];
                let moves =
                    sources.into_iter().flatten().map(|from| Move::new(*feature, from, group));
                self.tests[place].extend(moves);
                [&children[first], &children[1 - first]]
            }
        };
        self.put(task, children[0], 2 * place, group);
        self.put(task, children[1], 2 * place + 1, group);
    }
}

impl Move {
    fn new(feature: usize, from: usize, to: usize) -> Self {
        let distance = (from + GROUPS - to) % ROW;
        let (baby, giants) = (distance % GIANT, distance / GIANT);
        let mask = from / ROW * ROW + (from + ROW - baby) % ROW;
        Self { feature, baby, mask, giants, swaps: from / ROW != to / ROW }
    }
}

struct Chunk<'a> {
    server: &'a Server<'a>,
    rotated: Rotated,
    zero: Ciphertext,
}

impl<'a> Chunk<'a> {
    /// Keeps only the features that some tree tests.
    fn read(server: &'a Server<'a>, mut query: impl Read) -> Result<Self> {
        let mut babies = vec![BTreeSet::new(); server.task.features];
        let forests = server.outputs.iter().flat_map(|(_, forests)| forests);
        for step in forests.flat_map(|forest| forest.tests.iter().flatten()) {
            babies[step.feature].insert(step.baby);
        }
        let mut features = Vec::new();
        for (feature, babies) in babies.iter().enumerate() {
            let x = Ciphertext::read_from(&server.context, &mut query)?;
            if feature == 0 || !babies.is_empty() {
                features.push((feature, x));
            }
        }
        let zero = features[0].1.mul_scalar(0)?;
        let rotate = |(feature, x): (usize, Ciphertext)| {
            let steps = Vec::from_iter(babies[feature].iter().map(|baby| (baby * CHUNK) as i64));
            let names = babies[feature].iter().map(|&baby| (feature, baby));
            Ok(Vec::from_iter(names.zip(x.rotate_rows_many(&steps, &server.rotation_keys)?)))
        };
        let rotated = features.into_par_iter().map(rotate).collect::<Result<Vec<_>>>()?;
        Ok(Self { server, rotated: rotated.into_iter().flatten().collect(), zero })
    }

    /// Every group ends with the whole of its score, so none shows what a single tree gave.
    fn total(&self, base: &[i64; GROUPS], forests: &[Forest]) -> Result<Ciphertext> {
        let Server { task, context, rotation_keys, depth, .. } = self.server;
        let values = forests.par_iter().map(|forest| self.value(forest, 1, *depth));
        let mut sum = values.try_reduce(|| self.zero.clone(), |a, b| Ok(a.add(&b)?))?;
        sum.add_plain_assign(&by_group(context, |group| base[group])?)?;
        for groups in (task.period().ilog2()..GROUPS.ilog2()).map(|bit| 1 << bit) {
            sum.add_assign(&match groups {
                ROW => sum.swap_rows(rotation_keys)?,
                _ => sum.rotate_rows((groups * CHUNK) as i64, rotation_keys)?,
            })?;
        }
        Ok(sum)
    }

    /// The leaf that each sample reaches from `place`, which is `depth` above the leaves.
    fn value(&self, forest: &Forest, place: usize, depth: u32) -> Result<Ciphertext> {
        let Server { context, relin_key, .. } = self.server;
        if depth == 1 {
            let [first, second] =
                [0, 1].map(|child| forest.leaves[2 * place + child - forest.leaves.len()]);
            let gain = by_group(context, |group| first[group] - second[group])?;
            let second = by_group(context, |group| second[group])?;
            return Ok(self.test(&forest.tests[place])?.mul_plain(&gain)?.add_plain(&second)?);
        }
        let upper = depth.div_ceil(2);
        let value = |place| self.value(forest, place, depth - upper);
        let values = below(place, upper).map(value).collect::<Result<Vec<_>>>()?;
        // Exactly one path is taken, so the last needs no product.
        let (others, last) = (&values[..values.len() - 1], &values[values.len() - 1]);
        let gains = others.iter().map(|value| value.sub(last)).collect::<Result<Vec<_>, _>>()?;
        let paths = self.paths(forest, place, upper)?;
        Ok(Ciphertext::dot(&paths[..gains.len()], &gains, relin_key)?.add(last)?)
    }

    /// For each place `depth` below this one, 1 where a sample goes there.
    fn paths(&self, forest: &Forest, place: usize, depth: u32) -> Result<Vec<Ciphertext>> {
        if depth == 1 {
            let first = self.test(&forest.tests[place])?;
            return Ok(vec![first.clone(), first.neg()?.add_scalar(1)?]);
        }
        let upper = depth.div_ceil(2);
        let branch = |(place, mut last): (usize, Ciphertext)| {
            let mut paths = self.paths(forest, place, depth - upper)?;
            paths.pop();
            paths.iter_mut().try_for_each(|path| path.mul_assign(&last, &self.server.relin_key))?;
            paths.iter().try_for_each(|path| last.sub_assign(path))?;
            paths.push(last);
            Ok(paths)
        };
        let branches = below(place, upper).zip(self.paths(forest, place, upper)?).map(branch);
        Ok(branches.collect::<Result<Vec<_>>>()?.concat())
    }

    /// The sum of the moves. Those that go the same way share their giant steps, by Horner's rule.
    fn test(&self, moves: &[Move]) -> Result<Ciphertext> {
        let Server { masks, rotation_keys, .. } = self.server;
        let mut total = self.zero.clone();
        for swaps in [false, true] {
            let mut sum: Option<Ciphertext> = None;
            for giants in (0..ROW / GIANT).rev() {
                sum = sum
                    .map(|sum| sum.rotate_rows((GIANT * CHUNK) as i64, rotation_keys))
                    .transpose()?;
                let (sources, masks): (Vec<_>, Vec<_>) = (moves.iter())
                    .filter(|step| (step.swaps, step.giants) == (swaps, giants))
                    .map(|step| (&self.rotated[&(step.feature, step.baby)], &masks[step.mask]))
                    .unzip();
                if !sources.is_empty() {
                    let mut masked = Ciphertext::dot_plain(&sources, &masks)?;
                    sum.iter().try_for_each(|sum| masked.add_assign(sum))?;
                    sum = Some(masked);
                }
            }
            if let Some(sum) = sum {
                total.add_assign(&if swaps { sum.swap_rows(rotation_keys)? } else { sum })?;
            }
        }
        Ok(total)
    }
}

/// The places `depth` below this one.
fn below(place: usize, depth: u32) -> impl IndexedParallelIterator<Item = usize> {
    (place << depth..(place + 1) << depth).into_par_iter()
}
