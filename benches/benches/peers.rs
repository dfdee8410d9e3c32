//! Criterion groups, each with ringmill beside its peer on one thread.

use criterion::{BenchmarkId, Criterion};
use ringmill_benches::{Race, Result, bfv, pool, transforms};

fn main() -> Result<()> {
    let device = ringmill::device("auto")?;
    pool(1)?.install(|| {
        let mut criterion = Criterion::default().sample_size(20).configure_from_args();
        for bits in transforms::WIDTHS {
            for n in transforms::SIZES.map(|log| 1 << log) {
                group(
                    &mut criterion,
                    &format!("{bits} bits"),
                    n,
                    transforms::races(&device, bits, n, 0)?,
                );
            }
        }
        for size in bfv::SIZES {
            group(&mut criterion, "bfv", size.0, bfv::Contest::new(&device, size)?.races());
        }
        criterion.final_summary();
        Ok(())
    })
}

fn group<'a>(
    criterion: &mut Criterion,
    prefix: &str,
    n: usize,
    races: impl IntoIterator<Item = Race<'a>>,
) {
    for race in races {
        let mut group = criterion.benchmark_group(format!("{prefix}/{}", race.name));
        for (name, mut job) in race.runners {
            group.bench_function(BenchmarkId::new(name, n), |bencher| bencher.iter(&mut job));
        }
    }
}
