package extract

// The traits of the words in tables.
const (
	// opens and closes mark the first and last rows of a movement between two balances.
	opens traits = 1 << iota
	closes
	// holds marks a row that may be either.
	holds
	// stock and flow lean towards a balance or an amount over time. Their sure forms settle it.
	stock
	sureStock
	flow
	sureFlow
	// stockTable and flowTable mark the introduction of a table of balances, or of amounts over time, whatever heads its columns.
	stockTable
	flowTable
	// excluded marks that of the securities that are left out of earnings per share.
	excluded
	// due marks a date that lies ahead, and schedule a table of such.
	due
	schedule

	perShare
	price
	shareCount
	shareWord
	shareTable
	percentage
	rate
	lifespan
	count
	// heads marks people or things that a label may count, or that money may come from. party says that money does.
	heads
	party
	money

	change
	scenario
	total
	measure
	place
	breakdown
	apart
	together
	vintage
	writtenOff
	principal
	acquisition
	reference
	// dating marks a column in which four digits are a year.
	dating
	// either marks a heading such as "as of and for the year", under which rows are balances or not by their own words.
	either
)

var tableTerms = newLexicon(map[traits]string{
	opens: `beginning, ^opening, at start of, at the start of, brought forward`,
	closes: `end of period, end of the period, end of year, end of the year, end of quarter, end of the quarter, end of fiscal, end of the fiscal,
		ending balance*, ^ending, ending!, ^closing balance*, ^closing net, ^closing!, at end, at the end, at year end, at period end, carried forward, period end!, year end!`,
	holds: `^balance, ^balances, balance!, balances!, ^outstanding, ^nonvested, ^unvested, ^non vested, ^exercisable, ^vested and, outstanding!, exercisable!`,
	stock: `assets, asset, liabilit*, receivable*, payable, payables, inventor*, accrued, accruals, prepaid*, accumulated, carrying, fair value*, goodwill, debt, borrowings,
		notes, debentures, bonds, loans, deposits, securities, investments, equipment, land, buildings, property, cash equivalents, ^cash!, allowance*, obligation*,
		outstanding, balance*, equity, raw materials, finished goods, work in, in process, in progress, notional, carryforward*, carry forward*, reserves, funds,
		commercial paper, amortized cost, remaining, thereafter, level 1, level 2, level 3, deferred, intangible*, improvements, funded, unamortized, principal, maturit*,
		due, current portion, noncurrent, non current, long term, short term, allocation, backlog, stores, employees, headcount, capital ratio, tier 1`,
	sureStock: `^unearned revenue!, ^deferred revenue!, ^total assets, ^total liabilities, ^total current assets, ^total current liabilities, ^identifiable assets, ^segment assets, ^assets!, ^goodwill!,
		^long lived assets, ^total long lived, ^working capital!, ^total debt!, ^long term debt!, ^total equity!, ^total stockholders, ^total shareholders, ^total shareowners,
		^stockholders equity!, ^shareholders equity!, ^cash and cash equivalents!, trend rate, remaining lease term, average discount rate, ^book value per, ^total deposits, ^total loans!,
		benefit obligation!, benefit obligations!, ^funded status, ^net debt!, ^property plant and equipment!, ^property and equipment!, equipment net!,
		^unrecognized compensation, available for grant, available for future, ^carrying amount, ^carrying value, ^notional, ^fair value!,
		^restricted cash!, ^total cash and, ^total cash cash, ^total investments!, ^remaining authoriz*`,
	flow: `revenue*, sales, income, expense*, cost, costs, earnings, profit*, loss, losses, gain, gains, margin, provision, benefit!, amortization, depreciation, paid, payments,
		purchases, proceeds, additions, charge*, granted, vested, exercised, forfeit*, cancel*, expired, dividend*, impairment*, interest, tax rate, statutory, effective,
		per share, weighted average shares, expenditure*, ebit*, turnover, research and, general and, selling, compensation, repurchase*, volatility, risk free, expected life,
		expected term, activities, cash flow*, contributions, premiums, fees, return on, recognized, reclassifi*, change*, increase*, decrease*, growth, antidilutive, anti dilutive`,
	sureFlow: `^revenue!, ^revenues!, ^total revenue*, ^net revenue*, ^net sales, ^total net sales, ^sales!, ^sales to, ^net income, ^net loss!, ^net earnings, ^operating income,
		^operating profit, ^gross profit, ^gross margin, ^cost of, ^depreciation and amortization, ^capital expenditures, ^capital spending,
		^operating revenue*, ^expenditures, lease cost, lease costs, lease expense, interest paid, taxes paid, income recognized, average recorded,
		amount of gain, reclassified from, ^additions, ^net cash provided, ^net cash used,
		net periodic, weighted average shares, weighted average common, weighted average number,
		average shares, dilutive, antidilutive, cash outflows, in exchange for, assets exchanged, assets obtained, during the, statutory, effective tax rate, effective income tax, ^changes in, ^change in, ^purchases, ^interest expense, ^amortization expense, ^income before, ^earnings before, expense!, cash flows from, ^cash paid`,
	stockTable: `determine benefit obligation*, determine the benefit obligation*, determine our benefit obligation*, end benefit obligation*, determine projected benefit,
		not yet recognized, not yet been recognized, not yet reflected, in aoci as of, in aoci at, in aoci consist*, funded status, ^accrued expenses, ^accrued liabilities, ^prepaid expenses,
		of accrued expenses, of accrued liabilities, of prepaid expenses, other accrued, deferred tax asset*, deferred tax liabilit*, deferred income tax asset*,
		deferred income tax liabilit*, components of deferred tax*, components of deferred income, components of accumulated other, components of aoci,
		comprehensive income consist*, comprehensive loss consist*`,
	flowTable: `changes in, change in, reclassifi*, activity, rollforward, roll forward, net periodic, supplemental cash flow, cash flow information,
		options was estimated, options were estimated, option grant*, investment income`,
	excluded: `dilutive, antidilutive, excluded from diluted, computation of diluted, calculation of diluted`,
	due:      `due, maturing, matures, expir*, thereafter, remainder, remaining, beyond, after, through, payable in, notes, plan, series, program, acquisition*, issued, issuance`,
	schedule: `future, maturit*, thereafter, remainder, remaining, expected, estimated, succeeding, projected, commitments, obligations, payments, due, target, next five, scheduled`,

	perShare: `per share, per common, per diluted, per basic, per ordinary, per unit, per ads, per weighted, per class, per average, per rsu, per option, per equity share, eps,
		earnings share, $ shares, per limited, per preferred`,
	price: `exercise price*, share price, stock price, average price, grant date fair value, average fair value, price paid, strike price, grant price, closing price, conversion price, ^price!, market price`,
	shareCount: `number of shares, number of common, number of ordinary, shares used, shares outstanding, average shares, average common, average number, average basic, average diluted,
		average ordinary, ^shares!, ^share!, shares!, ^denominator, dilutive, antidilutive, number of options, number of units, number of rsus, number of warrants, number of awards,
		^shares issued!, ^shares authorized, ^shares purchased, ^shares repurchased, potential shares, shares exercisable, share equivalents, equivalent shares, ^options!, ^units!, ^number!,
		^shares under, ^shares available, ^shares of, number outstanding, number exercisable`,
	shareWord: `shares, options, warrants, rsus, psus, stock units, share units, awards granted, awards`,
	shareTable: `antidilutive, anti dilutive, option activity, options activity, unit activity, units activity, rsu activity, award activity, awards activity, warrant activity,
		stock activity, share activity, reserved, number of shares, stock warrants, options outstanding, award transactions, dilutive, restricted stock, votes, voted, share information, class of shares, share balances, shares outstanding`,
	percentage: `%, percent*, per cent`,
	rate:       `rate, rates, margin, margins, yield, volatility, return on, growth, allocation*, ratio`,
	lifespan:   `in years, years!, life!, useful life, expected life, average life, remaining life, contractual life, life years, life remaining, lives, term!, contractual term, expected term, lease term, remaining term, in months, in days, days, ratio, multiple, times, ^year the`,
	count: `number of, employees, headcount, stores!, stores open*, stores closed, stores at, store count, square f*, units sold, subscribers, ^transactions!, customer transactions, quantity,
		active users, active customers, active accounts, ^total customers!, units shipped, ^days sales, ^days inventory, ^days payable*`,
	heads: `customers, clients, users, members, staff, ftes, patients, students, passengers, visitors, branches, locations, outlets, offices, countries, delivered, shipped`,
	party: `to employees, from employees, suppliers and employees, behalf of employees`,
	money: `amount, amounts, value, cost, $, dollars, proceeds, expense, capital, compensation, income, earnings, loss, paid`,

	change: `change, changes!, variance, increase, decrease, inc dec, growth, vs, versus, compared, yoy, y y, q q, better, difference, % of, percent of, percentage of`,
	scenario: `restated, restatement, previously reported, as reported, originally reported, as adjusted, as revised, as corrected, adjustment!, adjustments!, recast, predecessor,
		pro forma, proforma, non gaap, constant currency, forecast, budget, guidance, outlook`,
	total: `^total, ^totals, total!, ^subtotal, ^consolidated, consolidated!, ^worldwide, ^group!, ^net!`,
	measure: `revenue*, sales, income, expense*, cost*, earnings, profit*, loss*, gain*, margin*, asset*, liabilit*, tax*, cash, debt, equity, depreciation, amortization, interest,
		share*, total, net, balance*, receivable*, payable*, inventor*, capital, expenditure*, goodwill, charge*, provision*, dividend*, ebit*, turnover, value, amount*, rate*,
		research, selling, general, compensation, impairment*, purchase*, payment*, proceeds, addition*, basic, diluted, operating, restructuring, benefit*, obligation*, accrued,
		deferred, current, less, change*, granted, vested, exercised, forfeit*, cancel*, outstanding, gross, adjust*, premiums, deposits, loans, fees, borrowings, backlog,
		continuing, activities, numerator, denominator, results, overview, summary, analysis, discussion, financial, liquidity, accounting, ^note, ^item, ^table, ^other`,
	place: `americas, america, europe*, emea, apac, asia*, china, japan, united states, ^u s!, ^us!, ^international!, canada, mexico, taiwan, singapore, germany, united kingdom, ^uk!,
		france, india, korea, brazil, australia, africa, middle east, western hemisphere, rest of, other countries, pacific, segment!, division!`,
	breakdown: `by segment*, by reportable, by operating segment, by business, by geograph*, by region*, by country, by product*, by categor*, by market*, by end market, by type, by major,
		by class, by source, by channel, disaggregat*, reportable segment*, segment information, geographic*, segments, segment`,
	apart: `pro forma, discontinued operation*, held for sale, parent company, parent only, guarantor*, obligor*, variable interest, vies, equity method, unconsolidated, joint venture*,
		purchase price, purchase consideration, assets acquired, summarized financial, summarised financial, investee*`,
	either:      `^or for, ^and for, at or for, at and for`,
	together:    `recast, continuing operations, excluding, excludes, exclude`,
	vintage:     `^prior!, and prior, or prior, and earlier, revolving, origination, vintage`,
	writtenOff:  `charge off*, write off*, writeoff*, chargeoff*`,
	principal:   `principal amount, face value, face amount, ^principal!`,
	acquisition: `purchase price, purchase consideration, assets acquired, acquisition date, date of acquisition`,
	dating:      `maturity, maturities, date, dates, year!, year built, year of, built, due, expir*, acquired, constructed, construction, renovated, opened, founded, since`,
	reference:   `^note!, ^notes!, ^page!, ^pages!, ^page no, ^page number, ^note no, ^ref!, ^exhibit, ^item!, ^form!, ^file no, ^cik!, ^id!, ^zip, ^phone, ^age!`,
})
