"""Writes sales.db for configs/monthly.yaml: simulated monthly sales of 48 stores in four regions."""

import math
import random
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

MONTHS = [f"2025-{month:02}" for month in range(1, 7)]
PRICE_ELASTICITIES = {"east": -1.1, "north": -0.8, "south": -1.5, "west": -1.2}
STORES_PER_REGION = 12


def rows() -> Iterator[tuple[str, str, int, float, int, str, int]]:
    draw = random.Random(2025)
    for month in MONTHS:
        for region, elasticity in PRICE_ELASTICITIES.items():
            # In the last month the north starts a promotion that works, so that an update has news to report.
            lift = 0.45 if (region, month) == ("north", MONTHS[-1]) else 0 if region == "north" else 0.15
            for store in range(1, STORES_PER_REGION + 1):
                price, advertising = round(draw.uniform(4, 7), 2), 10 * draw.randint(10, 90)
                promoted = draw.random() < 0.5
                expected = 6.5 + elasticity * math.log(price / 5) + advertising / 4000 + lift * promoted
                sold = round(math.exp(expected + draw.gauss(0, 0.1)))
                yield month, region, store, price, advertising, "yes" if promoted else "no", sold


def write(path: Path) -> None:
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("drop table if exists sales")
        database.execute(
            "create table sales"
            " (month text, region text, store integer, price real, advertising integer, promotion text, sold integer)"
        )
        database.executemany("insert into sales values (?, ?, ?, ?, ?, ?, ?)", rows())


if __name__ == "__main__":
    write(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).with_name("sales.db"))
