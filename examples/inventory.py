"""How much to order each week, when an order has a fixed cost and demand is random."""

import tabmdp

CAPACITY, PRICE, UNIT_COST, ORDER_COST, STORAGE = 10, 8, 2, 6, 0.5
DEMAND = {0: 0.2, 1: 0.3, 2: 0.3, 3: 0.2}


def orders(stock):
    return range(CAPACITY - stock + 1)


def week(stock, order):
    cost = ORDER_COST + UNIT_COST * order if order else 0
    for demand, probability in DEMAND.items():
        sold = min(demand, stock + order)
        left = stock + order - sold
        yield probability, left, PRICE * sold - cost - STORAGE * left


shop = tabmdp.from_function(week, start=0, actions=orders)
best = tabmdp.solve(shop, gamma=0.95).by_name
for stock in range(4):
    print(f"with {stock} in stock, order {best[stock].action}: worth {best[stock].utility:.2f}")

season = tabmdp.solve_horizon(shop, 5)
print("with no stock and 5 to 1 weeks left, order", [stage[0].action for stage in season.by_name])
