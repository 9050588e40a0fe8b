id: futures.positioning
summary: Weekly long and short futures positions of speculators and hedgers, from the CFTC's Commitments of Traders.
description: >-
  The legacy report, futures and options combined, newest first. Positions are Tuesday's and usually come out that Friday;
  an as_of allows for that, but not for a shutdown's delay.
asset_classes: [future, commodity, fx, bond, index]
intents: [sentiment, ownership]
keywords: [COT, commitments of traders, CFTC, positioning, speculators, specs, hedgers, commercials, net long, net short, crowded trade, managed money, hedge funds, open interest, gold, oil, corn, yen, bets]
questions: ["How are speculators positioned in gold?", "Are hedge funds short the yen?", "What are commercial hedgers doing in wheat?", "Is the long trade in oil futures crowded?", "Who is betting against Treasury futures?"]
inputs:
  - {name: market, required: true, pattern: "^[A-Za-z0-9 ,.&/#()+-]{2,80}$", doc: "Part of a market's name, such as GOLD or JAPANESE YEN, or its CFTC code."}
  - {name: start, type: date, doc: A year before end by default.}
  - {name: end, type: date}
example: {market: GOLD}
columns:
  - {name: date, type: date}
  - {name: market, required: true}
  - {name: code}
  - {name: open_interest, type: number, unit: contracts, required: true}
  - {name: speculators_long, type: number, unit: contracts, required: true}
  - {name: speculators_short, type: number, unit: contracts, required: true}
  - {name: speculators_spread, type: number, unit: contracts}
  - {name: speculators_net, type: number, unit: contracts}
  - {name: hedgers_long, type: number, unit: contracts}
  - {name: hedgers_short, type: number, unit: contracts}
cache: 6h
as_of: {column: date, lag_days: 3}
sources:
  - provider: cftc
    steps:
      - url: https://publicreporting.cftc.gov/resource/jun7-fc8e.json
        query:
          $where: >-
            (upper(market_and_exchange_names) like '%{{ .market | ascii_upcase }}%' OR cftc_contract_market_code = '{{ .market | ascii_upcase }}')
            AND report_date_as_yyyy_mm_dd between '{{ .start // ($input.end // $as_of // $today | add_days(-365)) }}' and '{{ .end // $as_of // $today }}'
          $order: report_date_as_yyyy_mm_dd DESC, id
          $limit: "5000"
          $offset: "{{ $page }}"
        next: select(length == 5000) | ($page // 0) + 5000
        # "postions" is the provider's spelling.
        map: |
          .[] | {date: (.report_date_as_yyyy_mm_dd[:10]), market: (.market_and_exchange_names | text), code: (.cftc_contract_market_code | text)}
            + ({open_interest: .open_interest_all, speculators_long: need("noncomm_positions_long_all"), speculators_short: need("noncomm_positions_short_all"),
                speculators_spread: .noncomm_postions_spread_all, hedgers_long: .comm_positions_long_all, hedgers_short: .comm_positions_short_all} | map_values(num))
          | .speculators_net = .speculators_long - .speculators_short
