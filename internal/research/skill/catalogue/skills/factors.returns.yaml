id: factors.returns
summary: "Fama-French factor returns for US stocks, monthly or daily: market, size, value and the risk-free rate."
description: >-
  Oldest first, from 1926. The library runs a month or two behind and revises its history, so an as_of is refused.
asset_classes: [equity]
intents: [analytics, risk, prices]
keywords: [Fama-French, Ken French, three-factor, FF3, factor returns, SMB, HML, Mkt-RF, size premium, value premium, equity risk premium,
  market excess return, small caps, value versus growth, style, academic, risk premia]
questions:
  - Get the Fama-French three factors.
  - Has value beaten growth over time?
  - Do small caps earn a premium?
  - What has the market returned above T-bills since 1926?
  - Download daily SMB and HML.
  - I need factor data for a regression.
inputs:
  - {name: frequency, default: monthly, enum: [monthly, daily]}
  - {name: start, type: date}
  - {name: end, type: date}
columns:
  - {name: date, type: date, doc: The period's last day.}
  - {name: mkt_rf, type: number, unit: fraction, required: true, doc: The market less the risk-free rate.}
  - {name: smb, type: number, unit: fraction, doc: Small less big.}
  - {name: hml, type: number, unit: fraction, doc: Value less growth.}
  - {name: rf, type: number, unit: fraction, required: true, doc: "For the period, not a year."}
example: {frequency: monthly, start: 2000-01-01}
cache: 24h
sources:
  - provider: french
    steps:
      - url: https://mba.tuck.dartmouth.edu/pages/faculty/ken.french/ftp/F-F_Research_Data_Factors_{{ if .frequency == "daily" then "daily_" else "" end }}CSV.zip
        format: text
        zipped: true
        # Prose surrounds the table, and an annual one follows it. The length of the date tells the rows apart.
        map: |
          def factor: num | if IN(-99.99, -999) then null else percent end;
          def last_day: if length == 8 then "\(.[:4])-\(.[4:6])-\(.[6:])" else "\(.[:4])-\(.[4:])-28" | add_days(4)[:8] + "01" | add_days(-1) end;
          split("\n") | map(split(",") | map(trim) | select(length > 1))
          | if any(. == ["", "Mkt-RF", "SMB", "HML", "RF"]) then .[] else error("the columns have changed") end
          | select(length == 5 and (.[0] | length == (if $input.frequency == "daily" then 8 else 6 end) and . < ":"))
          | (.[0] | last_day) as $date | select($date >= ($input.start // "0000") and $date <= ($input.end // "9999"))
          | {date: $date, mkt_rf: (.[1] | factor), smb: (.[2] | factor), hml: (.[3] | factor), rf: (.[4] | factor)}
