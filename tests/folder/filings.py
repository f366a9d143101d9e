"""A small folder of one company's reports, which differ in little but their years."""

from tests.corpus.pdf_files import bold, lines, pdf

QUESTION = "What caused the outage at Brindle in {}?"
CAUSES = {2017: "A storm", 2018: "A flood"}


def report(year, cause=None):
    cover = bold(50, 100, f"Brindle annual report {year}", 18) + lines(
        50, 140, "The hall is green."
    )
    return pdf(cover, lines(50, 140, f"{cause or CAUSES[year]} caused the outage at Brindle."))


def write_folder(folder):
    folder.mkdir(parents=True, exist_ok=True)
    for year in CAUSES:
        (folder / f"brindle-{year}.pdf").write_bytes(report(year))
    return folder


def quote_the_cause(body):
    prompt = body["messages"][-1]["content"]
    return f"A {prompt.partition(' caused the outage')[0].rpartition(' ')[2]} caused the outage."
