"""Writes sales.db for configs/monthly.yaml: two years of simulated monthly sales of 48 stores in four regions."""

import math
import random
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

MONTHS = [f"{2023 + month // 12}-{month % 12 + 1:02}" for month in range(6, 30)]  # July 2023 to June 2025
SEASONS = [-0.12, -0.1, -0.04, 0, 0.04, 0.1, 0.12, 0.08, 0, -0.03, -0.04, 0.06]
PRICE_ELASTICITIES = {"east": -1.1, "north": -0.8, "south": -1.5, "west": -1.2}
STORES_PER_REGION = 12
# In the last month the north gains for no reason in the data, and the south raises its prices.
SURPRISES, PRICE_RISES = {"north": 0.11}, {"south": 1.12}


def rows() -> Iterator[tuple[str, str, int, float, int, str, int]]:
    draw = random.Random(2025)
    for region, elasticity in PRICE_ELASTICITIES.items():
        for store in range(1, STORES_PER_REGION + 1):
            size, usual_price = draw.gauss(6.5, 0.25), draw.uniform(4.6, 5.6)
            for month in MONTHS:
                is_last = month == MONTHS[-1]
                price = round(usual_price * draw.uniform(0.9, 1.1) * (PRICE_RISES.get(region, 1) if is_last else 1), 2)
                advertising, promoted = 10 * draw.randint(20, 70), draw.random() < 0.3
                expected = size + SEASONS[int(month[5:]) - 1] + elasticity * math.log(price / 5) + advertising / 4000
                expected += 0.15 * promoted + SURPRISES.get(region, 0) * is_last
                sold = round(math.exp(expected + draw.gauss(0, 0.06)))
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
