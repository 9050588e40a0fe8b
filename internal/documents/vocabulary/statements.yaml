# In an alias, {a|b|} is a choice. Case, plurals, punctuation, "the", "and", footnote marks and the
# bracketed word for the other sign, as in "Net income (loss)", make no difference.

# The income statement.
- name: revenue
  statement: income
  aliases:
    - "total {net|operating|} {revenues|sales} {net of interest expense|net|}"
    - "{net|operating|consolidated|consolidated net|group|} {revenues|sales} {net of interest expense|net|}"
    - "{total|} {sales to customers|turnover|top line|topline|net operating revenues|revenue from contracts with customers|revenue from operations|sales revenue}"
    - "{total|} {net|} sales and {revenues|other operating revenues}"
  concepts: [Revenues, RevenuesNetOfInterestExpense, RevenueFromContractWithCustomerExcludingAssessedTax,
    RevenueFromContractWithCustomerIncludingAssessedTax, SalesRevenueNet, Revenue, RevenueFromContractsWithCustomers]
- name: cost_of_revenue
  statement: income
  outflow: true
  aliases:
    - "total costs of {revenues|sales|goods sold|net revenues|net sales|products and services}"
    - "{cost of revenues|cost of sales|cost of goods sold|cost of products sold|cost of net revenues|cost of goods and services sold|cost of merchandise sold|cogs}"
  concepts: [CostOfRevenue, CostOfGoodsAndServicesSold, CostOfGoodsSold, CostOfSales]
- name: gross_profit
  statement: income
  aliases: ["{total|} gross {profit|loss|income}"]
  labels: ["{total|} gross margin"]
  concepts: [GrossProfit]
  formulas: [revenue - cost_of_revenue]
- name: research_development
  statement: income
  outflow: true
  aliases: ["{total|} {research and development|r&d|research development and related} {expenses|costs|spending|spend|expenditure|} {net|}"]
  concepts: [ResearchAndDevelopmentExpense, ResearchAndDevelopmentExpenseExcludingAcquiredInProcessCost]
- name: selling_general_admin
  statement: income
  outflow: true
  aliases: ["{total|} {selling general and administrative|sales general and administrative|selling marketing and administrative|sg&a|sga} {expenses|costs|}"]
  concepts: [SellingGeneralAndAdministrativeExpense]
- name: sales_marketing
  statement: income
  outflow: true
  aliases: ["{sales|selling} and marketing {expenses|costs|}"]
  concepts: [SellingAndMarketingExpense]
- name: general_admin
  statement: income
  outflow: true
  aliases: ["{general and administrative|g&a} {expenses|costs|}"]
  concepts: [GeneralAndAdministrativeExpense]
- name: operating_expenses
  statement: income
  outflow: true
  aliases: [total operating expenses, "{operating expenses|opex}"]
  concepts: [OperatingExpenses]
- name: operating_income
  statement: income
  aliases:
    - "{total|consolidated} operating {income|profit|earnings|loss}"
    - "operating {income|profit|earnings|loss}"
    - "{income|earnings|profit|loss} from {operations|operating activities}"
    - unadjusted operating income
  concepts: [OperatingIncomeLoss, ProfitLossFromOperatingActivities]
- name: interest_expense
  statement: income
  outflow: true
  aliases: [total interest expense, "{interest expense|finance costs|interest and debt expense|interest expense net of portion capitalized}"]
  concepts: [InterestExpense, InterestExpenseNonoperating, FinanceCosts]
- name: pretax_income
  statement: income
  aliases:
    - "{income|earnings|profit|loss} {from continuing operations|} before {provision for|benefit from|} {income taxes|taxes|taxes on income|income tax expense|income tax benefit|income tax provision}"
    - "pre-tax {income|earnings|profit|loss}"
  concepts: [IncomeLossFromContinuingOperationsBeforeIncomeTaxesExtraordinaryItemsNoncontrollingInterest,
    IncomeLossFromContinuingOperationsBeforeIncomeTaxesMinorityInterestAndIncomeLossFromEquityMethodInvestments, ProfitLossBeforeTax]
- name: income_tax
  statement: income
  aliases:
    - "{total|} income tax {expense|provision|benefit|charge|credit}"
    - "{total|} {provision for|benefit from|benefit for} {income taxes|taxes on income}"
    - "{income taxes|tax expense|taxes on income}"
  labels: [taxation]
  concepts: [IncomeTaxExpenseBenefit, IncomeTaxExpenseContinuingOperations]
- name: net_income
  statement: income
  otherwise: net_income_with_minority
  aliases:
    - "net {income|earnings|profit|loss} attributable to {parent|company|shareholders|owners of the parent|equity holders of the parent}"
    - "{consolidated|total|} net {income|earnings|profit|loss} {after tax|for the year|for the period|}"
    - "{profit|loss} {for the year|for the period|for the financial year|after tax}"
    - bottom line
  concepts: [NetIncomeLoss, ProfitLossAttributableToOwnersOfParent, ProfitLoss]
- name: net_income_with_minority
  statement: income
  aliases: ["net {income|earnings|profit|loss} {including|before} {earnings attributable to|} {non-controlling|minority|redeemable and non-controlling} interests"]
- name: income_from_continuing_operations
  statement: income
  aliases: ["{net|} {income|earnings|profit|loss} from continuing operations {net of tax|after tax|}"]
  concepts: [IncomeLossFromContinuingOperations, ProfitLossFromContinuingOperations]
- name: eps_diluted
  statement: income
  measure: per_share
  aliases:
    - "{diluted|fully diluted|gaap diluted} {eps|earnings per share|net income per share|net earnings per share|loss per share|net loss per share|earnings per common share}"
    - "{eps|earnings per share|net income per share|net loss per share|loss per share} {diluted|}"
    - "{earnings|net income} per diluted share"
    - "{earn|earned} per share"
  concepts: [EarningsPerShareDiluted, EarningsPerShareBasicAndDiluted, DilutedEarningsLossPerShare]
- name: eps_basic
  statement: income
  measure: per_share
  aliases:
    - "basic {eps|earnings per share|net income per share|net earnings per share|loss per share|net loss per share|earnings per common share}"
    - "{eps|earnings per share|net income per share} basic"
  concepts: [EarningsPerShareBasic, BasicEarningsLossPerShare]
- name: shares_diluted
  statement: income
  measure: shares
  aliases: ["{diluted|diluted weighted average|weighted average diluted} {shares|share count|shares outstanding}", shares diluted]
  concepts: [WeightedAverageNumberOfDilutedSharesOutstanding, AdjustedWeightedAverageShares]
- name: shares_basic
  statement: income
  measure: shares
  aliases: ["{basic|basic weighted average|weighted average basic} {shares|share count|shares outstanding}", shares basic]
  concepts: [WeightedAverageNumberOfSharesOutstandingBasic, WeightedAverageShares]
- name: dividends_per_share
  statement: income
  measure: per_share
  aliases: ["{cash|} dividends {declared|} per {common|} share", dps]
  concepts: [CommonStockDividendsPerShareDeclared]

# The balance sheet.
- name: cash
  statement: balance_sheet
  aliases: ["{total|} cash and {cash|} equivalents", "{cash|cash balance|cash on hand}"]
  concepts: [CashAndCashEquivalentsAtCarryingValue, CashAndCashEquivalents]
- name: short_term_investments
  statement: balance_sheet
  aliases: ["{short-term investments|marketable securities|short-term marketable securities|current marketable securities|marketable securities current}"]
  concepts: [ShortTermInvestments, MarketableSecuritiesCurrent, AvailableForSaleSecuritiesCurrent]
- name: receivables
  statement: balance_sheet
  aliases:
    - "{accounts receivable|accounts receivable trade|trade receivables|trade accounts receivable|receivables|accounts and notes receivable} net"
    - "{net|} {accounts receivable|accounts receivable trade|trade receivables|trade accounts receivable|receivables|trade and other receivables|ar}"
  concepts: [AccountsReceivableNetCurrent, ReceivablesNetCurrent, AccountsNotesAndLoansReceivableNetCurrent, TradeAndOtherCurrentReceivables]
- name: inventory
  statement: balance_sheet
  aliases: ["total inventories {net|}", "{merchandise|} inventories net", "{merchandise|net|} inventories"]
  concepts: [InventoryNet, Inventories]
- name: current_assets
  statement: balance_sheet
  aliases: [total current assets, current assets]
  concepts: [AssetsCurrent, CurrentAssets]
- name: property_plant_equipment
  statement: balance_sheet
  aliases:
    - "{total|} {property plant and equipment|property and equipment|land buildings and equipment|premises and equipment|pp&e} net"
    - "net {property plant and equipment|property and equipment|pp&e|ppe|ppne|fixed assets}"
    - "{property plant and equipment|property and equipment|land buildings and equipment|pp&e|ppe|ppne|fixed assets}"
  concepts: [PropertyPlantAndEquipmentNet,
    PropertyPlantAndEquipmentAndFinanceLeaseRightOfUseAssetAfterAccumulatedDepreciationAndAmortization, PropertyPlantAndEquipment]
- name: goodwill
  statement: balance_sheet
  aliases: [goodwill]
  concepts: [Goodwill]
- name: total_assets
  statement: balance_sheet
  aliases: [total assets]
  concepts: [Assets]
- name: payables
  statement: balance_sheet
  aliases: ["{accounts payable|trade payables|trade accounts payable|accounts payable trade|payables|trade and other payables|ap}"]
  concepts: [AccountsPayableCurrent, AccountsPayableTradeCurrent, TradeAndOtherCurrentPayables]
- name: commercial_paper
  statement: balance_sheet
  aliases: [commercial paper]
  concepts: [CommercialPaper]
- name: short_term_borrowings
  statement: balance_sheet
  aliases:
    - "short-term {borrowings|debt|debt obligations}"
    - "{loans and notes payable|notes payable and other borrowings current|notes payable}"
  concepts: [ShortTermBorrowings, ShorttermBorrowings]
- name: long_term_debt_current
  statement: balance_sheet
  aliases: ["current {portion|maturities|installments} of long-term debt", long-term debt due within one year, long-term debt current]
  concepts: [LongTermDebtCurrent, CurrentPortionOfLongtermBorrowings]
- name: debt_current
  statement: balance_sheet
  aliases:
    - "{short-term debt|short-term borrowings|notes payable|commercial paper} {and|including} current {portion|maturities|installments} of long-term debt"
    - "{total|} {current debt|debt due within one year|debt maturing within one year}"
  concepts: [DebtCurrent, CurrentBorrowingsAndCurrentPortionOfNoncurrentBorrowings]
- name: current_liabilities
  statement: balance_sheet
  aliases: [total current liabilities, current liabilities]
  concepts: [LiabilitiesCurrent, CurrentLiabilities]
- name: long_term_debt_noncurrent
  statement: balance_sheet
  aliases:
    - "long-term debt {net of|less|excluding} current {portion|maturities|installments}"
    - "long-term {debt|debt obligations|debt net|borrowings|debt non-current}"
    - notes payable and other borrowings non-current
  concepts: [LongTermDebtNoncurrent, LongTermDebtAndCapitalLeaseObligations, LongtermBorrowings]
- name: total_liabilities
  statement: balance_sheet
  aliases: [total liabilities]
  concepts: [Liabilities]
  formulas: [total_assets - equity_with_minority]
- name: retained_earnings
  statement: balance_sheet
  aliases: ["{retained earnings|accumulated deficit|retained deficit}"]
  concepts: [RetainedEarningsAccumulatedDeficit, RetainedEarnings]
- name: equity
  statement: balance_sheet
  otherwise: equity_with_minority
  aliases:
    - "{total|} equity attributable to {parent|shareholders|owners of the parent|equity holders of the parent}"
    - "total {common|} shareholders {equity|deficit|investment}"
    - "{total equity|total deficit|shareholders equity|book value|book value of equity}"
  concepts: [StockholdersEquity, EquityAttributableToOwnersOfParent, StockholdersEquityIncludingPortionAttributableToNoncontrollingInterest, Equity]
- name: equity_with_minority
  statement: balance_sheet
  aliases: ["{total|} equity including {non-controlling|minority} interests"]

# The cash flow statement.
- name: operating_cash_flow
  statement: cash_flow
  aliases:
    - "{net|total|} cash {flows|} {provided by|generated by|generated from|from|used in|used by|used for|provided from|inflow from|provided} operating activities"
    - "{net|} {operating cash flow|cash from operations|cash flow from operations|net cash from operations|cash provided by operations|cfo|ocf}"
  concepts: [NetCashProvidedByUsedInOperatingActivities, CashFlowsFromUsedInOperatingActivities]
- name: depreciation_amortization
  statement: cash_flow
  outflow: true
  aliases: ["{total|} {depreciation and amortization|d&a|depreciation depletion and amortization} {expense|of property and intangibles|}"]
  concepts: [DepreciationDepletionAndAmortization, DepreciationAmortizationAndAccretionNet, DepreciationAndAmortization, DepreciationAndAmortisationExpense]
- name: stock_compensation
  statement: cash_flow
  outflow: true
  aliases: ["{total|} {stock|share|equity} based compensation {expense|}", "{stock compensation|sbc}"]
  concepts: [ShareBasedCompensation]
- name: capex
  statement: cash_flow
  outflow: true
  aliases:
    - "{total|} {capital expenditures|capex|capital spending}"
    - "{purchases of|additions to|payments for|payments for acquisition of|acquisition of|expenditures for|investments in} {property plant and equipment|property and equipment|land buildings and equipment|premises and equipment} {pp&e|and other intangible assets|and intangible assets|including construction in progress|}"
    - "{property plant and equipment additions|purchases related to property and equipment and intangible assets|payments to acquire property plant and equipment}"
  concepts: [PaymentsToAcquirePropertyPlantAndEquipment, PaymentsToAcquireProductiveAssets, PurchaseOfPropertyPlantAndEquipmentClassifiedAsInvestingActivities]
- name: investing_cash_flow
  statement: cash_flow
  aliases:
    - "{net|total|} cash {flows|} {provided by|generated by|generated from|from|used in|used by|used for|provided from|outflow from|provided} investing activities"
    - "{investing cash flow|cash flow from investing|cash from investing}"
  concepts: [NetCashProvidedByUsedInInvestingActivities, CashFlowsFromUsedInInvestingActivities]
- name: dividends_paid
  statement: cash_flow
  outflow: true
  aliases:
    - "{total|} {cash|} dividends paid {to shareholders|to common shareholders|on common stock|}"
    - "{payments of dividends|payments for dividends and dividend equivalents|payments of dividends to shareholders|dividends to shareholders|dividend payments|cash dividends}"
    - "{pay|paid} {out|} {in|as} dividends"
  concepts: [PaymentsOfDividends, PaymentsOfDividendsCommonStock, PaymentsOfOrdinaryDividends, DividendsPaidClassifiedAsFinancingActivities]
- name: buybacks
  statement: cash_flow
  outflow: true
  aliases:
    - "{repurchases of|purchases of|payments for repurchases of|payments related to repurchases of} {common stock|common shares|treasury stock|own shares|common stock for treasury}"
    - "{share|stock|} {buybacks|repurchases}"
  concepts: [PaymentsForRepurchaseOfCommonStock]
- name: financing_cash_flow
  statement: cash_flow
  aliases:
    - "{net|total|} cash {flows|} {provided by|generated by|generated from|from|used in|used by|used for|provided from|outflow from|provided} financing activities"
    - "{financing cash flow|cash flow from financing|cash from financing}"
  concepts: [NetCashProvidedByUsedInFinancingActivities, CashFlowsFromUsedInFinancingActivities]

# Formulas. average(x) is the mean of a balance and that of a year before. positive(x) leaves a
# ratio undefined where its base is not, since a loss on a deficit would be a positive return.
- {name: ebitda, aliases: ["{unadjusted|} ebitda"], formulas: [operating_income + depreciation_amortization]}
- {name: free_cash_flow, aliases: [free cash flow, fcf], formulas: [operating_cash_flow - capex]}
- {name: working_capital, aliases: ["{net|} working capital"], formulas: [current_assets - current_liabilities]}
- {name: gross_margin, measure: percent, aliases: ["gross {profit|} margin {percentage|rate|}"], formulas: [gross_profit / revenue]}
- {name: operating_margin, measure: percent, aliases: ["{unadjusted|} operating {income|profit|} {percent|} margin"], formulas: [operating_income / revenue]}
- {name: net_margin, measure: percent, aliases: ["{net|net income|net profit|profit} {percent|} margin"], formulas: [net_income / revenue]}
- {name: pretax_margin, measure: percent, aliases: ["pre-tax {income|profit|} margin"], formulas: [pretax_income / revenue]}
- {name: ebitda_margin, measure: percent, aliases: ["{unadjusted|} ebitda {percent|} margin"], formulas: [ebitda / revenue]}
- {name: free_cash_flow_margin, measure: percent, aliases: ["{free cash flow|fcf} margin"], formulas: [free_cash_flow / revenue]}
- {name: effective_tax_rate, measure: percent, aliases: ["effective {income|} tax rate"], formulas: [income_tax / pretax_income]}
- {name: return_on_assets, measure: percent, aliases: ["return on {average|total|} assets", roa], formulas: [net_income / average(total_assets)]}
- {name: return_on_equity, measure: percent, aliases: ["return on {average|shareholders|} equity", roe], formulas: [net_income / average(positive(equity))]}
- {name: payout_ratio, measure: ratio, aliases: ["{dividend|} payout ratio"], formulas: [dividends_paid / positive(net_income)]}
- {name: retention_ratio, measure: ratio, aliases: [retention ratio], formulas: [1 - dividends_paid / positive(net_income)]}
- {name: current_ratio, measure: ratio, aliases: [current ratio, working capital ratio], formulas: [current_assets / current_liabilities]}
- {name: quick_ratio, measure: ratio, aliases: [quick ratio, "acid test {ratio|}"], formulas: [(current_assets - inventory) / current_liabilities]}
- {name: operating_cash_flow_ratio, measure: ratio, aliases: [operating cash flow ratio], formulas: [operating_cash_flow / current_liabilities]}
- {name: liabilities_to_equity, measure: ratio, aliases: ["liabilities to equity {ratio|}"], formulas: [total_liabilities / positive(equity)]}
- {name: interest_coverage, measure: ratio, aliases: ["interest {coverage|cover} {ratio|}", times interest earned], formulas: [operating_income / positive(interest_expense)]}
- {name: asset_turnover, measure: ratio, aliases: ["{total|} asset turnover {ratio|}"], formulas: [revenue / average(total_assets)]}
- {name: fixed_asset_turnover, measure: ratio, aliases: ["fixed asset turnover {ratio|}"], formulas: [revenue / average(property_plant_equipment)]}
- {name: inventory_turnover, measure: ratio, aliases: ["inventory {turnover|turns} {ratio|}"], formulas: [cost_of_revenue / average(inventory)]}
- {name: days_sales_outstanding, measure: ratio, aliases: [days sales outstanding, dso], formulas: [365 * average(receivables) / revenue]}
- {name: days_inventory_outstanding, measure: ratio, aliases: [days inventory outstanding, dio], formulas: [365 * average(inventory) / cost_of_revenue]}
- name: days_payable_outstanding
  measure: ratio
  aliases: [days payable outstanding, dpo]
  formulas: [365 * average(payables) / (cost_of_revenue + inventory - prior(inventory))]
- name: cash_conversion_cycle
  measure: ratio
  aliases: [cash conversion cycle, ccc]
  formulas: [days_inventory_outstanding + days_sales_outstanding - days_payable_outstanding]
