title: Jeffries 2016
question: Do miRNAs in white blood cells predict who progresses to psychosis?
