id: company.statements
summary: A company's income statement, balance sheet and cash flow statement, by year or quarter, as filed with the SEC.
description: >-
  One row a line and period, oldest first, for US GAAP filers since 2009. Filings repeat and restate figures, and basis chooses among them
  by filing date. Per-share figures and share counts are as that filing gave them, not adjusted for later splits. A quarter that is not
  reported by itself is the difference of two year-to-date figures as first filed, and is marked derived; it also takes in any recasting
  between the two, as after a spin-off. doc_connect turns the dataset into facts for fact() in strategies, each from the day it was first filed. Payments such as capex are positive. A line that the company tags in its own way is absent.
asset_classes: [equity]
intents: [fundamentals]
keywords: [financials, financial statements, income statement, P&L, balance sheet, cash flow, revenue, sales, net income, profit, earnings,
  EPS, assets, liabilities, debt, equity, cash, capex, buybacks, operating income, top line, bottom line, annual, quarterly]
questions:
  - What was Apple's revenue last year?
  - Show the balance sheet.
  - How much cash does the business generate?
  - Is the company profitable?
  - How much debt does it carry?
  - Give me five years of sales and net income.
  - What did they spend on buybacks each quarter?
  - Pull the financials for Nvidia.
inputs:
  - {name: company, required: true, doc: "A ticker, a CIK or a listed company's full name. Tickers are today's, so give a CIK for a delisted company."}
  - {name: statement, default: all, enum: [all, income, balance, cash_flow]}
  - {name: frequency, default: annual, enum: [annual, quarterly]}
  - {name: periods, type: integer, default: 5, min: 1, max: 200, doc: How many of the latest periods.}
  - {name: basis, default: latest, enum: [latest, first], doc: Which filing's value to give for a period.}
columns:
  - {name: period, type: date, doc: The period's last day.}
  - {name: symbol}
  - {name: statement, required: true}
  - {name: line, required: true}
  - {name: value, type: number, unit: the row's unit, required: true}
  - {name: unit, required: true}
  - {name: start, type: date, doc: Null for a balance.}
  - {name: concept, required: true, doc: The XBRL tag.}
  - {name: derived, doc: yes or no.}
  - {name: form, required: true}
  - {name: filed, type: date, required: true}
  - {name: accession, required: true}
  - {name: fiscal_year, type: number, unit: year, doc: As the company numbers it.}
  - {name: fiscal_period, doc: "FY, or Q1 to Q4."}
  - {name: first_value, type: number, unit: the row's unit, doc: The value as it was first filed.}
  - {name: first_filed, type: date}
example: {company: AAPL, statement: income}
cache: 1h
as_of: {column: filed}
sources:
  - provider: sec
    steps:
      - name: filer
        skill: sec.company_lookup
        input: "{company, exact: true}"
        map: .[0]
      # Within one filing, a line's earlier tag is preferred.
      - name: lines
        map: |
          {
            income: {
              revenue: ["Revenues", "RevenuesNetOfInterestExpense", "RevenueFromContractWithCustomerExcludingAssessedTax",
                "RevenueFromContractWithCustomerIncludingAssessedTax", "SalesRevenueNet"],
              cost_of_revenue: ["CostOfRevenue", "CostOfGoodsAndServicesSold"],
              gross_profit: ["GrossProfit"],
              research_development: ["ResearchAndDevelopmentExpense"],
              selling_general_admin: ["SellingGeneralAndAdministrativeExpense"],
              operating_income: ["OperatingIncomeLoss"],
              interest_expense: ["InterestExpense", "InterestExpenseNonoperating"],
              pretax_income: ["IncomeLossFromContinuingOperationsBeforeIncomeTaxesExtraordinaryItemsNoncontrollingInterest",
                "IncomeLossFromContinuingOperationsBeforeIncomeTaxesMinorityInterestAndIncomeLossFromEquityMethodInvestments"],
              income_tax: ["IncomeTaxExpenseBenefit"],
              net_income: ["NetIncomeLoss"],
              net_income_with_minority: ["ProfitLoss"],
              eps_basic: ["EarningsPerShareBasic", "EarningsPerShareBasicAndDiluted"],
              eps_diluted: ["EarningsPerShareDiluted", "EarningsPerShareBasicAndDiluted"],
              shares_basic: ["WeightedAverageNumberOfSharesOutstandingBasic"],
              shares_diluted: ["WeightedAverageNumberOfDilutedSharesOutstanding"]
            },
            balance: {
              cash: ["CashAndCashEquivalentsAtCarryingValue"],
              short_term_investments: ["ShortTermInvestments", "MarketableSecuritiesCurrent", "AvailableForSaleSecuritiesCurrent"],
              receivables: ["AccountsReceivableNetCurrent"],
              inventory: ["InventoryNet"],
              current_assets: ["AssetsCurrent"],
              property_plant_equipment: ["PropertyPlantAndEquipmentNet"],
              goodwill: ["Goodwill"],
              total_assets: ["Assets"],
              payables: ["AccountsPayableCurrent"],
              commercial_paper: ["CommercialPaper"],
              short_term_borrowings: ["ShortTermBorrowings"],
              long_term_debt_current: ["LongTermDebtCurrent"],
              current_liabilities: ["LiabilitiesCurrent"],
              long_term_debt_noncurrent: ["LongTermDebtNoncurrent"],
              total_liabilities: ["Liabilities"],
              retained_earnings: ["RetainedEarningsAccumulatedDeficit"],
              equity: ["StockholdersEquity"],
              equity_with_minority: ["StockholdersEquityIncludingPortionAttributableToNoncontrollingInterest"]
            },
            cash_flow: {
              operating_cash_flow: ["NetCashProvidedByUsedInOperatingActivities"],
              depreciation_amortization: ["DepreciationDepletionAndAmortization", "DepreciationAmortizationAndAccretionNet", "DepreciationAndAmortization"],
              stock_compensation: ["ShareBasedCompensation"],
              capex: ["PaymentsToAcquirePropertyPlantAndEquipment", "PaymentsToAcquireProductiveAssets"],
              investing_cash_flow: ["NetCashProvidedByUsedInInvestingActivities"],
              dividends_paid: ["PaymentsOfDividends", "PaymentsOfDividendsCommonStock"],
              buybacks: ["PaymentsForRepurchaseOfCommonStock"],
              financing_cash_flow: ["NetCashProvidedByUsedInFinancingActivities"]
            }
          } as $all
          | ("income", "balance", "cash_flow") as $statement | $all[$statement] | to_entries[] | {statement: $statement, line: .key, tags: .value}
      - url: https://data.sec.gov/api/xbrl/companyfacts/CIK{{ $steps.filer[0].cik }}.json
        map: |
          def days: ((.end | epoch) - (.start | epoch)) / 86400;
          # Years of 52 or 53 weeks have quarters of 12 to 17 weeks.
          def fits: days | if $input.frequency == "annual" then . >= 350 and . <= 380 else . >= 77 and . <= 120 end;
          def earliest: min_by([.filed, .accn, .rank]);
          def chosen: (map(.first // .) | earliest) as $first | if $input.basis == "first" then $first else max_by([.filed, .accn, -.rank]) end | select(.) + {first: $first};
          def differences: group_by([.start, .rank])[] | [group_by(.end)[] | earliest] | range(1; length) as $i | .[$i - 1] as $before | .[$i]
            | . + {start: ($before.end | add_days(1)), val: (.val - $before.val), derived: "yes", filed: ([.filed, $before.filed] | max)};
          .entityName as $company
          | (need("facts")["us-gaap"] // no_data("\($company) reports no US GAAP figures. Try sec.concept_history with the taxonomy ifrs-full.")) as $facts
          | ($facts.Assets.units // {USD: []} | to_entries | max_by(.value | length).key) as $currency
          # The latest annual report says when a fiscal year ends, and what it is called.
          | ([$facts.Assets.units[$currency][]? | select(.fp == "FY" and .fy and (.form[:4] | IN("10-K", "20-F", "40-F")))] | max_by([.fy, .end])) as $year
          | [
              $steps.lines[] | . as {$statement, $line, $tags}
              | (if $line | startswith("eps") then "\($currency)/shares" elif $line | startswith("shares") then "shares" else $currency end) as $unit
              | [
                  range($tags | length) as $rank | $facts[$tags[$rank]].units[$unit][]?
                  | select(need("filed") <= ($as_of // "9999") and (.form[:4] | IN("10-K", "10-Q", "20-F", "40-F")))
                  | . + {rank: $rank, concept: $tags[$rank], derived: "no"}
                ]
              | if $statement == "balance" then group_by(.end)[] | chosen
                else map(select(.start))
                  # A 10-Q's twelve months are trailing ones, not a fiscal year.
                  | map(select($input.frequency == "quarterly" or .form[:4] != "10-Q"))
                  | [(group_by([.end, .start])[] | chosen), (select($input.frequency == "quarterly" and $unit == $currency) | differences)]
                  | map(select(fits)) | group_by(.end)[] | (map(select(.derived == "no")) | chosen) // earliest
                end
              | (if $year then ((.end | epoch) - ($year.end | epoch)) / 86400 / 91.3125 | round else null end) as $quarters
              | {period: .end, symbol: $steps.filer[0].symbol, statement: $statement, line: $line, value: .val, unit: $unit,
                  start, concept, derived, form, filed, accession: .accn,
                  first_value: (.first.val // .val), first_filed: (.first.filed // .filed),
                  fiscal_year: (if $year then $year.fy + ($quarters / 4 | ceil) else null end),
                  fiscal_period: (if $input.frequency == "annual" then "FY" elif $year then "Q\((($quarters % 4) + 7) % 4 + 1)" else null end)}
            ]
          | (map(select(.line | IN("revenue", "net_income", "net_income_with_minority", "operating_cash_flow")).period) | unique[-$input.periods:]) as $periods
          | meta({company: $company, currency: $currency}),
            (map(select(IN(.period; $periods[]) and IN($input.statement; "all", .statement))) | sort_by(.period)[])
