//! Prints the tables of `docs/performance.md`.
//!
//! `ratios [transforms] [scaling] [bfv] [--plot FILE]` runs the parts named, or all of them, on the
//! kernels of `RINGMILL_DEVICE`.

use ringmill::Device;
use ringmill_benches::race::geometric_mean;
use ringmill_benches::{
    Race, Result, bfv, fields, foreign::Library, plot, pool, products, scaling, transforms,
};

const PARTS: [&str; 5] = ["transforms", "products", "fields", "scaling", "bfv"];

fn main() -> Result<()> {
    let (mut args, mut parts, mut plot_file) = (std::env::args().skip(1), Vec::new(), None);
    while let Some(arg) = args.next() {
        match arg.as_str() {
            "--plot" => plot_file = Some(args.next().ok_or("--plot needs a file")?),
            part if PARTS.contains(&part) => parts.push(arg),
            _ => return Err(format!("{arg} is not --plot or one of {PARTS:?}").into()),
        }
    }
    let wanted = |part: &str| parts.is_empty() || parts.iter().any(|given| given == part);
    let (device, one_thread) = (ringmill::device("auto")?, pool(1)?);
    println!("{}: {}", processor(), device.info().description);
    if wanted("transforms") {
        let panels = one_thread.install(|| transform_table(&device, 0))?;
        one_thread.install(|| transform_table(&device, 16))?;
        if let Some(file) = plot_file {
            let title = format!("tfhe-ntt's time over ringmill's, one thread of {}", processor());
            std::fs::write(file, plot::svg(&title, &panels))?;
        }
    }
    if wanted("products") {
        one_thread.install(|| product_tables(&device))?;
    }
    if wanted("fields") {
        one_thread.install(|| field_tables(&device))?;
    }
    if wanted("scaling") {
        thread_table(&device)?;
        one_thread.install(|| size_table(&device))?;
    }
    if wanted("bfv") {
        one_thread.install(|| bfv_table(&device))?;
    }
    Ok(())
}

fn processor() -> String {
    let info = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let field = |name| {
        info.lines()
            .filter_map(|line| line.split_once(':'))
            .find(|(key, _)| key.trim() == name)
            .map(|(_, value)| value.trim())
    };
    match [field("model name"), field("cpu family"), field("model")] {
        [Some(name), Some(family), Some(model)] => {
            format!("{name} (family {family}, model {model})")
        }
        _ => format!("an {} CPU", std::env::consts::ARCH),
    }
}

fn print_row(cells: impl IntoIterator<Item = impl ToString>) {
    println!(
        "| {} |",
        cells.into_iter().map(|cell| cell.to_string()).collect::<Vec<_>>().join(" | ")
    );
}

fn print_head(title: &str, cells: &[String]) {
    println!("\n{title}\n");
    print_row(cells);
    print_row(cells.iter().map(|_| "---"));
}

/// Three significant digits.
fn figure(value: f64) -> String {
    format!("{value:.*}", (2.0 - value.log10().floor()).max(0.0) as usize)
}

/// For each job, the ratios by width and size.
type Panels = Vec<(&'static str, Vec<Vec<f64>>)>;

fn transform_table(device: &Device, skew: usize) -> Result<Panels> {
    let sizes = transforms::SIZES.map(|log| format!("2^{log}"));
    let head: Vec<_> = ["prime".into(), "job".into()]
        .into_iter()
        .chain(sizes)
        .chain(["mean".into(), "our µs at 2^12".into()])
        .collect();
    print_head(
        &format!("tfhe-ntt's time over ours, on slices {skew} bytes past a cache line"),
        &head,
    );
    let mut panels: Panels = vec![("", Vec::new()); 3];
    for bits in transforms::WIDTHS {
        let mut times = [const { Vec::new() }; 3];
        for log in transforms::SIZES {
            for (job, mut race) in
                transforms::races(device, bits, 1 << log, skew)?.into_iter().enumerate()
            {
                times[job].push(race.run());
                panels[job].0 = race.name;
            }
        }
        for ((name, lines), times) in panels.iter_mut().zip(times) {
            let ratios: Vec<f64> = times.iter().map(|[ours, peer]| peer / ours).collect();
            let mut row = vec![format!("{bits} bits"), name.to_string()];
            row.extend(ratios.iter().map(|ratio| format!("{ratio:.2}")));
            row.extend([format!("**{:.2}**", geometric_mean(&ratios)), figure(times[2][0] * 1e6)]);
            print_row(row);
            lines.push(ratios);
        }
    }
    Ok(panels)
}

fn print_race(cells: &[String], mut race: Race<'_>) {
    let [ours, peer] = race.run();
    let results = [
        race.runners[1].0.clone(),
        figure(peer * 1e3),
        figure(ours * 1e3),
        format!("{:.2}", peer / ours),
    ];
    print_row(cells.iter().chain(&results));
}

fn product_tables(device: &Device) -> Result<()> {
    let numbers = Library::numbers()?;
    for log in 10..=15 {
        print_race(&[format!("2^{log}")], products::native(device, 1 << log)?);
    }
    for (n, bits) in [(4096, 62), (8192, 123), (32768, 886)] {
        print_race(&[format!("{n} {bits}")], products::wide(device, numbers, n, bits)?);
    }
    for bits in [1 << 20, 1400000 / 64 * 64, 1 << 24] {
        print_race(&[format!("{bits}")], products::integers(device, Some(numbers), bits)?);
    }
    for bits in [1024, 8192, 12032, 16384, 17024, 32768, 1 << 20] {
        print_race(&[format!("{bits}")], products::integers(device, None, bits)?);
    }
    Ok(())
}

fn field_tables(device: &Device) -> Result<()> {
    let peers = Library::provers()?;
    for (field, sizes) in [
        (
            ringmill::Field::goldilocks(),
            vec![[1 << 16, 1], [1 << 19, 1], [1 << 22, 1], [1 << 16, 16]],
        ),
        (ringmill::Field::bls12_377(), vec![[1 << 16, 1], [1 << 20, 1]]),
    ] {
        for size in sizes {
            for natural in [false, true] {
                print_race(
                    &[format!("{size:?} {natural}")],
                    fields::race(device, peers, &field, size, natural)?,
                );
            }
        }
    }
    Ok(())
}

fn thread_table(device: &Device) -> Result<()> {
    print_head(
        "Two threads",
        &["job", "one thread, ms", "two threads, ms", "speed-up"].map(String::from),
    );
    for mut race in scaling::threads(device)? {
        let [two, one] = race.run();
        print_row([
            race.name.into(),
            figure(one * 1e3),
            figure(two * 1e3),
            format!("{:.2}", one / two),
        ]);
    }
    Ok(())
}

fn size_table(device: &Device) -> Result<()> {
    print_head(
        "Time per n·log n at 2^20 over that at 2^14",
        &["prime", "forward", "inverse"].map(String::from),
    );
    for &bits in &transforms::WIDTHS[1..] {
        let [forward, inverse] = scaling::sizes(device, bits, 24)?
            .map(|mut race| race.run())
            .map(|[small, large]| format!("{:.2}", large / small));
        print_row([format!("{bits} bits"), forward, inverse]);
    }
    Ok(())
}

fn bfv_table(device: &Device) -> Result<()> {
    let mut rows: Vec<(&str, Vec<[f64; 2]>)> = Vec::new();
    let mut moduli = vec!["our primes + special primes, digits".to_owned()];
    for size in bfv::SIZES {
        let contest = bfv::Contest::new(device, size)?;
        let params = contest.ours.context.params();
        moduli.push(format!(
            "{} + {}, {}",
            params.primes().len(),
            params.special_primes().len(),
            params.digit_count()
        ));
        for (index, mut race) in contest.races().into_iter().enumerate() {
            if index == rows.len() {
                rows.push((race.name, Vec::new()));
            }
            rows[index].1.push(race.run());
        }
    }
    let sizes = bfv::SIZES.map(|(degree, bits)| format!("{degree} / {bits}"));
    print_head(
        "fhe.rs's ms / ours = ratio",
        &[&["n / bits".into()][..], &sizes, &["mean".into()]].concat(),
    );
    for (name, times) in rows {
        let cells = times.iter().map(|[ours, peer]| {
            format!("{} / {} = {:.1}", figure(peer * 1e3), figure(ours * 1e3), peer / ours)
        });
        let mean =
            geometric_mean(&times.iter().map(|[ours, peer]| peer / ours).collect::<Vec<_>>());
        print_row([name.to_owned()].into_iter().chain(cells).chain([format!("**{mean:.1}**")]));
    }
    print_row(moduli.into_iter().chain([String::new()]));
    Ok(())
}
