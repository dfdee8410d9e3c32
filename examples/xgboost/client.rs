//! The client, who alone has the secret key.

use std::io::{Read, Write};

use anyhow::{Result, ensure};
use rayon::prelude::*;
use ringmill::Device;
use ringmill::bfv::{Context, Reply, SecretKey};

use crate::samples::Sample;
use crate::task::{CHUNK, GIANT, GROUPS, Task};

pub struct Client<'a> {
    task: &'a Task,
    context: Context,
    key: SecretKey,
}

impl<'a> Client<'a> {
    pub fn generate(task: &'a Task, device: &Device) -> Result<Self> {
        let context = Context::new(&task.params()?, device)?;
        Ok(Self { task, key: SecretKey::generate(&context)?, context })
    }

    pub fn load(task: &'a Task, secret: impl Read, device: &Device) -> Result<Self> {
        let context = Context::new(&task.params()?, device)?;
        Ok(Self { task, key: SecretKey::read_from(&context, secret)?, context })
    }

    pub fn write_secret(&self, out: impl Write) -> Result<()> {
        Ok(self.key.write_to(out)?)
    }

    pub fn write_keys(&self, mut out: impl Write) -> Result<()> {
        let params = self.context.params();
        let steps = (1..=GIANT).map(|groups| params.rotation_element((groups * CHUNK) as i64));
        let elements = Vec::from_iter(steps.chain([params.row_swap_element()]));
        self.key.public_key()?.write_to(&mut out)?;
        self.key.relin_key()?.write_to(&mut out)?;
        Ok(self.key.galois_keys(&elements)?.write_to(out)?)
    }

    pub fn encrypt(&self, samples: &[Sample], mut out: impl Write) -> Result<()> {
        self.task.write_header("query", samples.len(), &mut out)?;
        for chunk in samples.chunks(CHUNK) {
            let encrypt = |feature: usize| {
                let mut slots = vec![0u8; GROUPS * CHUNK];
                for (index, sample) in chunk.iter().enumerate() {
                    let groups =
                        sample[feature].map_or(0..1, |level| usize::from(level) + 1..GROUPS);
                    groups.for_each(|group| slots[group * CHUNK + index] = 1);
                }
                self.key.encrypt(&self.context.encode_slots(&slots)?)?.to_bytes()
            };
            let features = (0..self.task.features).into_par_iter().map(encrypt);
            for bytes in features.collect::<Result<Vec<_>, _>>()? {
                out.write_all(&bytes)?;
            }
        }
        Ok(())
    }

    /// The scores of each sample.
    pub fn decrypt(&self, mut reply: impl Read) -> Result<Vec<Vec<f64>>> {
        let (samples, mut scores) = (self.task.read_header("reply", &mut reply)?, Vec::new());
        while scores.len() < samples {
            let mut slots = Vec::new();
            for plain in self.key.decrypt_reply(&Reply::read_from(&self.context, &mut reply)?)? {
                slots.extend(self.context.decode_slots_signed(&plain)?);
            }
            ensure!(slots.len() >= self.task.scores * CHUNK, "the reply lacks some scores");
            let score = |index: usize, score: usize| {
                slots[score * CHUNK + index] as f64 / self.task.scale()
            };
            let of_sample = |index| (0..self.task.scores).map(|at| score(index, at)).collect();
            scores.extend((0..CHUNK.min(samples - scores.len())).map(of_sample));
        }
        Ok(scores)
    }
}
