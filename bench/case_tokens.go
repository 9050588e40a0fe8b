package main

import "context"

// tokenRounds is odd, for a median, and more than other loads have, since the figure is a ratio near one.
const tokenRounds = 5

func timeTokens(ctx context.Context, l *lab) (rows []row, err error) {
	paths, err := l.inputs("sweep")
	if err != nil {
		return nil, err
	}
	for _, db := range l.databases() {
		in, err := l.install(ctx, db)
		if err == nil {
			_, err = in.importFiles(ctx, paths)
		}
		var keyed client
		if err == nil {
			keyed.key, err = in.createKey(ctx, "analyst")
		}
		if err != nil {
			return nil, err
		}
		if keyed.server, err = in.serveRemotely(ctx); err != nil {
			return nil, err
		}
		hosted, err := keyed.register(ctx)
		if err != nil {
			return nil, err
		}
		admin, err := in.signIn(ctx, keyed.server)
		if err != nil {
			return nil, err
		}
		token, err := admin.grantToken(ctx, hosted)
		if err != nil {
			return nil, err
		}
		rates, err := sampleInTurn(tokenRounds,
			l.load(ctx, client{server: keyed.server}, commonVerb, fiveBars, "-H", "Authorization: Bearer "+token), l.load(ctx, keyed, commonVerb, fiveBars))
		if keyed.stop(); err != nil {
			return nil, err
		}
		rows = append(rows, beside("Five bars with a token, "+string(db), perSecond, rates[0], "With a key", rates[1], atLeast(0.9)))
	}
	return rows, nil
}
