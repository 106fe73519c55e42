package syntax

import "slices"

// tokenAt returns the zero token outside the list, so that callers can look around freely.
func tokenAt(tokens []Token, i int) Token {
	if i < 0 || i >= len(tokens) {
		return Token{}
	}
	return tokens[i]
}

// find returns the index of the first of words outside brackets and CASE, or the length of tokens.
func find(tokens []Token, words ...string) int {
	depth := 0
	for i, t := range tokens {
		if depth == 0 && t.Is(words...) {
			return i
		}
		depth += nestingStep(t)
	}
	return len(tokens)
}

func after(tokens []Token, i int) []Token { return tokens[min(i+1, len(tokens)):] }

func startsWith(tokens []Token, words ...string) bool {
	return slices.EqualFunc(tokens[:min(len(tokens), len(words))], words, func(t Token, word string) bool { return t.Is(word) })
}

func skipWords(tokens []Token, words ...string) []Token {
	for len(tokens) > 0 && tokens[0].Is(words...) {
		tokens = tokens[1:]
	}
	return tokens
}

// itemSize counts the tokens before the comma or bracket that ends an item of a list.
func itemSize(tokens []Token) int {
	depth := 0
	for i, t := range tokens {
		if depth += bracketStep(t); depth < 0 || depth == 0 && t.Is(",") {
			return i
		}
	}
	return len(tokens)
}

// bracketStep is how a token changes the depth of brackets.
func bracketStep(t Token) int {
	switch t.Text {
	case "(", "[":
		return 1
	case ")", "]":
		return -1
	}
	return 0
}

// nestingStep counts CASE ... END as well as brackets.
func nestingStep(t Token) int {
	switch {
	case t.Is("case"):
		return 1
	case t.Is("end"):
		return -1
	}
	return bracketStep(t)
}
