// Package documents has no code of its own. Its tests use the document tools as a client
// does, since the packages under it meet only there:
//
//	ingest, browse, search, curate   verbs
//	reason, history                  questions, claims, and figures as they were known
//	library                          storage, generations and access
//	vocabulary, exact, proof         names, arithmetic and signatures
package documents
