package pricefile

import (
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// role is what a column holds.
type role uint8

const (
	openRole role = iota
	highRole
	lowRole
	closeRole
	adjCloseRole
	volumeRole
	tickVolumeRole
	dividendRole
	splitRole

	// The adjusted open, high and low are used only where the plain ones are absent.
	adjOpenRole
	adjHighRole
	adjLowRole
	dateRole
	clockRole
	symbolRole
	seriesRole
	currencyRole
	// otherRole is a column known to be of no use.
	otherRole
	unknownRole

	// valueRoles counts the roles whose numbers are kept.
	valueRoles = adjOpenRole
)

var roleNames = [valueRoles]string{"open", "high", "low", "close", "adjusted close", "volume", "tick volume", "dividend", "split"}

// headings lists each role's names as fold leaves them, the most trusted first.
var headings = [unknownRole]string{
	openRole: `open opening opnpric openprc prcod mido o first openbid bidopen eroffnung eroffn eroffnungskurs erster ouverture ouv apertura
		abertura otwarcie openingskoers oppning oppningskurs acılıs откр открытие 开盘 开盘价 開盤價 始値 시가`,
	highRole: `high highest hghpric askhi prchd midh h max maximum hi dayhigh highbid bidhigh hoch hochst hochstkurs tageshoch plushaut haut
		maximo maxima massimo najwyzszy hoog hoogste hogsta hogst yuksek макс максимум 最高 最高价 最高價 高 高値 고가`,
	lowRole: `low lowest lwpric bidlo prcld midl l min minimum lo daylow lowbid bidlow tief tiefst tiefstkurs tagestief plusbas bas
		minimo minima najnizszy laag laagste lagsta lagst dusuk мин минимум 最低 最低价 最低價 低 安値 저가`,
	closeRole: `close closing clspric prc prccd midc closelast c closebid bidclose schluss schlusskurs cloture fermeture cierre fechamento
		chiusura zamkniecie slot slotkoers stangning stangningskurs kapanıs закрытие 收盘 收盘价 收盤價 終値 종가
		closeunadjusted unadjustedclose closeclosepriceadjustedforsplits
		last ltp settle settlement nav price zuletzt letzter dernier ultimo laatste senaste ostatnio simdi kurs cours precio цена`,
	adjCloseRole: `adjclose adjustedclose closeadj closeadjusted adjclosing adjustedclosing adjusted adj adjschluss
		adjcloseadjustedclosepriceadjustedforsplitsanddividendandorcapitalgaindistributions
		clotureajustee cierreajustado fechamentoajustado 調整後終値`,
	volumeRole: `volume vol v cshtrd realvolume tottrdqty ttltradgvol ttltrdqnty totaltradedquantity totalvolume tradedvolume
		sharestraded noofshares noofshrs numberofshares basevolume volumefrom quantity qty volumen volumi wolumen volym stuck stucke
		hac hacim объем 成交量 交易量 成交股數 出来高 거래량 adjvolume adjustedvolume`,
	tickVolumeRole: `tickvol tickvolume`,
	dividendRole:   `dividends dividend dividendamount divcash exdividend div dividende`,
	splitRole:      `stocksplits splits split splitcoefficient splitfactor splitratio stocksplit`,
	adjOpenRole:    `adjopen adjustedopen openadj`,
	adjHighRole:    `adjhigh adjustedhigh highadj`,
	adjLowRole:     `adjlow adjustedlow lowadj`,
	dateRole: `datetime date dates datadate exdate exeffdate exdividenddate tradedate tradingdate traddt tradingday day dt dtyyyymmdd
		datum fecha data tarih дата 日期 交易日期 日付 日付け 날짜 일자 observationdate effectivedate
		opentime timeopen starttime timestamp windowstart tsevent unix unixtimestamp epoch t ts month week indexlevel`,
	clockRole:    `time localtime zeit uhrzeit heure hora ora czas tijd время 时间 時間 時刻`,
	symbolRole:   `symbol ticker tckrsymb tradingsymbol sym tic tscode symbols tickers pair code instrument security stock name 代码 股票代码`,
	seriesRole:   `series sctysrs`,
	currencyRole: `currency ccy curr wahrung devise`,
	otherRole: `change chg changepercent prevclose previousclose vwap vw turnover openint openinterest oi spread per n trades
		transactions count marketcap closetime timeclose volumeto volumema quotevolume capitalgains`,
}

// meaning is a heading's role, and its rank among that role's names.
type meaning struct {
	role role
	rank int
}

var meanings = func() map[string]meaning {
	byName := map[string]meaning{}
	for r, names := range headings {
		for rank, name := range strings.Fields(names) {
			byName[fold(name)] = meaning{role(r), rank}
		}
	}
	return byName
}()

// maxHeadingBytes bounds a cell that can be a heading.
const maxHeadingBytes = 200

// fold keeps a heading's letters, in lower case and without accents, and drops a closing remark in brackets.
func fold(heading string) string {
	heading = norm.NFKD.String(heading)
	if i := strings.IndexAny(heading, "(["); i > 0 && !strings.Contains(strings.ToLower(heading[i:]), "adj") {
		heading = heading[:i]
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, heading)
}

// meaningOf returns what a heading names.
func meaningOf(heading string) meaning {
	if len(heading) > maxHeadingBytes {
		return meaning{role: unknownRole}
	}
	name := fold(heading)
	bare := strings.TrimPrefix(name, "px")
	for _, suffix := range []string{"price", "index", "value", "utc", "gmt"} {
		bare = strings.TrimSuffix(bare, suffix)
	}
	for _, spelling := range []string{name, bare, strings.TrimPrefix(bare, "price"), strings.TrimPrefix(bare, "gmt")} {
		// A percentage is never a price, and a lone letter with a number, such as V1, is no name.
		if m, ok := meanings[spelling]; ok && !strings.Contains(heading, "%") &&
			(len(spelling) > 1 || len(strings.Trim(heading, "<> ")) == 1) {
			return m
		}
	}
	if unit := volumeUnit.FindStringIndex(heading); unit != nil && unit[0] > 0 {
		if m := meaningOf(heading[:unit[0]]); m.role == volumeRole {
			return m
		}
	}
	// Of "Volume BTC" and "Volume USDT", the first counts what is traded and the second money.
	if unit, ok := strings.CutPrefix(name, "volume"); ok && len(unit) <= 5 {
		m := meaning{volumeRole, len(meanings)}
		if strings.Contains(unit, "usd") || unit == "eur" {
			m.rank++
		}
		return m
	}
	return meaning{role: unknownRole}
}

// volumeUnit matches the end of a heading such as "Volume (000s)" or "Vol. in millions". Its groups are thousands, millions and billions.
var volumeUnit = regexp.MustCompile(`(?i)[ _(\[,]+(?:in |x ?)?(?:(['’]?000'?s?|1[,.]?000s?|k|thousands?|tsd|千股?)|` +
	`(m|mm|mn|mln|mil|mio|millions?)|(bn|billions?))\.?(?: shares| shs)?[)\] ]*$`)

// volumeScale returns the power of ten that a heading gives as the unit of its volumes.
func volumeScale(heading string) int {
	groups := volumeUnit.FindStringSubmatch(heading)
	for i := 1; i < len(groups); i++ {
		if groups[i] != "" {
			return 3 * i
		}
	}
	return 0
}

// qualified splits a heading such as "AAPL.Open" or "('Adj Close', 'AAPL')" into
// its meaning and the label on the given side.
func qualified(heading string, labelFirst bool) (meaning, string) {
	const separators = "._ ,:'\"()"
	heading = strings.Trim(heading, separators)
	best, label := meaning{role: unknownRole}, ""
	for i := range min(len(heading), maxHeadingBytes) {
		if strings.IndexByte(separators, heading[i]) < 0 {
			continue
		}
		name, rest := strings.Trim(heading[:i], separators), strings.Trim(heading[i:], separators)
		if labelFirst {
			name, rest = rest, name
		}
		// The longest name wins, so that "Adj Close" is not a close labelled "Adj".
		if m := meaningOf(name); m.role < dateRole && len(name) > 1 && (label == "" || len(rest) < len(label)) {
			best, label = m, rest
		}
	}
	return best, label
}
